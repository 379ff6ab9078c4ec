"""From the reference files that users bring to transcripts, chromosomes and gene spans, and their index."""
