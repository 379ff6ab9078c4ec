# Where benchmarks/Snakefile finds the public data. docs/how-it-works/benchmarks.md says what it makes of each.

# Files that go into the data folder as they are.
copied:
  airway-chr1/SRR1039508_R1.fastq.gz: https://raw.githubusercontent.com/csoneson/ARMOR/53c0bf2e21daa5c7da03d38bec964eab4df4a279/example_data/FASTQ/SRR1039508_R1.fastq.gz
  airway-chr1/SRR1039508_R2.fastq.gz: https://raw.githubusercontent.com/csoneson/ARMOR/272fa051139676e61149bf1c69e6e2967f2903bd/example_data/FASTQ/SRR1039508_R2.fastq.gz
  airway-chr1/SRR1039509_R1.fastq.gz: https://raw.githubusercontent.com/csoneson/ARMOR/53c0bf2e21daa5c7da03d38bec964eab4df4a279/example_data/FASTQ/SRR1039509_R1.fastq.gz
  airway-chr1/SRR1039509_R2.fastq.gz: https://raw.githubusercontent.com/csoneson/ARMOR/272fa051139676e61149bf1c69e6e2967f2903bd/example_data/FASTQ/SRR1039509_R2.fastq.gz
  airway-chr1/SRR1039512_R1.fastq.gz: https://raw.githubusercontent.com/csoneson/ARMOR/53c0bf2e21daa5c7da03d38bec964eab4df4a279/example_data/FASTQ/SRR1039512_R1.fastq.gz
  airway-chr1/SRR1039512_R2.fastq.gz: https://raw.githubusercontent.com/csoneson/ARMOR/53c0bf2e21daa5c7da03d38bec964eab4df4a279/example_data/FASTQ/SRR1039512_R2.fastq.gz
  airway-chr1/SRR1039513_R1.fastq.gz: https://raw.githubusercontent.com/csoneson/ARMOR/272fa051139676e61149bf1c69e6e2967f2903bd/example_data/FASTQ/SRR1039513_R1.fastq.gz
  airway-chr1/SRR1039513_R2.fastq.gz: https://raw.githubusercontent.com/csoneson/ARMOR/272fa051139676e61149bf1c69e6e2967f2903bd/example_data/FASTQ/SRR1039513_R2.fastq.gz
  airway-chr1/gencode.v28.transcripts.1.1.10M.fa.gz: https://raw.githubusercontent.com/csoneson/ARMOR/53c0bf2e21daa5c7da03d38bec964eab4df4a279/example_data/reference/Gencode28/gencode.v28.transcripts.1.1.10M.fa.gz
  encode-chr19/ENCSR653DFZ_rep1_chr19_10000reads_R1.fastq.gz: https://raw.githubusercontent.com/ENCODE-DCC/rna-seq-pipeline/1e40d4c0ea472cab497ffd71e6ce2c4807d4a2e7/test_data/ENCSR653DFZ_rep1_chr19_10000reads_R1.fastq.gz
  encode-chr19/ENCSR653DFZ_rep1_chr19_10000reads_R2.fastq.gz: https://raw.githubusercontent.com/ENCODE-DCC/rna-seq-pipeline/1e40d4c0ea472cab497ffd71e6ce2c4807d4a2e7/test_data/ENCSR653DFZ_rep1_chr19_10000reads_R2.fastq.gz
  encode-chr19/Homo_sapiens.GRCh38.cdna.all.chr19_ERCC_phix.fa.gz: https://raw.githubusercontent.com/ENCODE-DCC/rna-seq-pipeline/b8d077c3813ffa09c0490488bd00d995c1ec6f28/test_data/Homo_sapiens.GRCh38.cdna.all.chr19_ERCC_phix.fa.gz
  encode-chr19/gencodeV24pri-tRNAs-ERCC-phiX_onlychr19_and_spikeins.gtf.gz: https://raw.githubusercontent.com/ENCODE-DCC/rna-seq-pipeline/e2cf52b7ffee226ccb656a8988c6d5d124190acf/test_data/gencodeV24pri-tRNAs-ERCC-phiX_onlychr19_and_spikeins.gtf.gz
  encode-chr19/rep1_ENCSR510QZW_chr19only_10000_reads.fastq.gz: https://raw.githubusercontent.com/ENCODE-DCC/rna-seq-pipeline/bd028d70bb6a7f58f54d09c623b525616e8bbed7/test_data/rep1_ENCSR510QZW_chr19only_10000_reads.fastq.gz

# Files that others are made from, and that are then deleted.
raw:
  chr20.fa.gz: https://ftp.ensembl.org/pub/release-75/fasta/homo_sapiens/dna/Homo_sapiens.GRCh37.75.dna.chromosome.20.fa.gz
  chrX.fa.gz: https://ftp.ensembl.org/pub/release-75/fasta/homo_sapiens/dna/Homo_sapiens.GRCh37.75.dna.chromosome.X.fa.gz
  human.gtf.gz: https://ftp.ensembl.org/pub/release-75/gtf/homo_sapiens/Homo_sapiens.GRCh37.75.gtf.gz
  chrX_data.tar.gz: ftp://ftp.ccb.jhu.edu/pub/RNAseq_protocol/chrX_data.tar.gz
  human-expression.tsv.gz: https://raw.githubusercontent.com/bioc/tximportData/776aaa552ffaf708e04f1355ad36f5f5050cba2b/inst/extdata/rsem/ERR188088/ERR188088.isoforms.results.gz
  mouse-expression.tsv.gz: https://raw.githubusercontent.com/bioc/oct4/eb6bd34f5e9be43a3fae30b39ab15586eadbdeb5/inst/extdata/quants/SRX2236945/quant.sf.gz

# Whole runs, of which only the first reads are fetched.
runs:
  mouse/GLDS-104_FLT1_R1.fastq.gz: https://osdr.nasa.gov/geode-py/ws/studies/OSD-104/download?source=datamanager&file=GLDS-104_rna_seq_Mmus_C57-6J_SLS_FLT_Rep1_M23_R1_raw.fastq.gz
  mouse/GLDS-104_FLT1_R2.fastq.gz: https://osdr.nasa.gov/geode-py/ws/studies/OSD-104/download?source=datamanager&file=GLDS-104_rna_seq_Mmus_C57-6J_SLS_FLT_Rep1_M23_R2_raw.fastq.gz
  mouse/GLDS-104_GC1_R1.fastq.gz: https://osdr.nasa.gov/geode-py/ws/studies/OSD-104/download?source=datamanager&file=GLDS-104_rna_seq_Mmus_C57-6J_SLS_GC_Rep1_M33_R1_raw.fastq.gz
  mouse/GLDS-104_GC1_R2.fastq.gz: https://osdr.nasa.gov/geode-py/ws/studies/OSD-104/download?source=datamanager&file=GLDS-104_rna_seq_Mmus_C57-6J_SLS_GC_Rep1_M33_R2_raw.fastq.gz
