# Real libraries with known truth, for benchmarks/seqc.smk: samples A to D of the SEQC study (GSE47774), from its BGI site.
# A is Universal Human Reference RNA with ERCC's Mix 1, and B is brain RNA with Mix 2. `mix` is the share of A.
# Each run is the first lane of a library. The other libraries of a sample follow at steps of 16 accessions.
samples:
  A: {mix: 1, runs: [SRR896663, SRR896679]}
  B: {mix: 0, runs: [SRR896743, SRR896759]}
  C: {mix: 0.75, runs: [SRR896823, SRR896839]}
  D: {mix: 0.25, runs: [SRR896903, SRR896919]}

# ENA lists each run's files with their MD5 sums, and gives their addresses without a scheme.
run_report: https://www.ebi.ac.uk/ena/portal/api/filereport?accession={run}&result=read_run&fields=fastq_ftp,fastq_md5&format=tsv
scheme: https

# GENCODE has the sums of a release's files in MD5SUMS, beside them.
gencode: https://ftp.ebi.ac.uk/pub/databases/gencode/Gencode_human/release_44
genome: GRCh38.primary_assembly.genome.fa.gz
gtf: gencode.v44.primary_assembly.annotation.gtf.gz

# Their maker publishes no checksums.
spike_in_sequences: https://assets.thermofisher.com/TFS-Assets/LSG/manuals/ERCC92.zip
spike_in_concentrations: https://assets.thermofisher.com/TFS-Assets/LSG/manuals/cms_095046.txt
