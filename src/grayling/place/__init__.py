"""From reads to their placements on transcripts and the genome."""
