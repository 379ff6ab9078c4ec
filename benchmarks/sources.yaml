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
  yeast/genome.fa.gz: https://raw.githubusercontent.com/rpolicastro/yeast_data/d7220d4f5b7cbc481be814623a8b02a2c9468d3a/genome/Saccharomyces_cerevisiae.R64-1-1.dna.toplevel.fa.gz
  yeast/annotation.gtf.gz: https://raw.githubusercontent.com/rpolicastro/yeast_data/d7220d4f5b7cbc481be814623a8b02a2c9468d3a/genome/Saccharomyces_cerevisiae.R64-1-1.96.gtf.gz
  yeast/rna_SRR4238351.fastq.gz: https://raw.githubusercontent.com/czbiohub/test-datasets/17cf1359a1290ce8effd52a08ced41172b3d4cc7/testdata/SRR4238351_subsamp.fastq.gz
  yeast/dna_SRR5204809.fastq.gz: https://raw.githubusercontent.com/czbiohub/test-datasets/48151962c7111d159eb8435a4363c42fadebc171/testdata/SRR5204809_Spt5-ChIP_Input1_SacCer_ChIP-Seq_ss100k_R1.fastq.gz

# Further real libraries with their genomes, for benchmarks/real_libraries.py. They too go in as they are.
# The spike-ins' addresses are in the package, for the paper.
real:
  tuberculosis/genome.fa.gz: https://raw.githubusercontent.com/mbhall88/tbpore/df3a5ca2520a1bb20a9276dfe8c6def8ba5c110c/data/H37RV_genome/h37rv.fa.gz
  tuberculosis/annotation.gff: https://raw.githubusercontent.com/molmicdx/mtb-pipeline/1255099dc285ea0aaae287e6a413b921f8ecd5b6/data/GCF_000195955.2_ASM19595v2_genomic.gff
  tuberculosis/reads_1.fq.gz: https://raw.githubusercontent.com/biobenkj/SPARTA_Mac/dd91ea45615fba26e2826b37e0428e44dc682d80/ExampleData/gly7a.fq.gz
  fly/genome.fa: https://raw.githubusercontent.com/lcdb/lcdb-test-data/88d63ad5c66b1c41ef429585ca2fc3612b2081a9/data/seq/dm6.small.fa
  fly/annotation.gtf: https://raw.githubusercontent.com/lcdb/lcdb-test-data/88d63ad5c66b1c41ef429585ca2fc3612b2081a9/data/annotation/dm6.small.gtf
  fly/reads1_1.fq.gz: https://raw.githubusercontent.com/lcdb/lcdb-test-data/88d63ad5c66b1c41ef429585ca2fc3612b2081a9/data/rnaseq_samples/sample1/sample1.tiny_R1.fastq.gz
  fly/reads2_1.fq.gz: https://raw.githubusercontent.com/lcdb/lcdb-test-data/88d63ad5c66b1c41ef429585ca2fc3612b2081a9/data/rnaseq_samples/sample2/sample2.tiny_R1.fastq.gz
  fly/reads3_1.fq.gz: https://raw.githubusercontent.com/lcdb/lcdb-test-data/88d63ad5c66b1c41ef429585ca2fc3612b2081a9/data/rnaseq_samples/sample3/sample3.tiny_R1.fastq.gz
  fly/reads4_1.fq.gz: https://raw.githubusercontent.com/lcdb/lcdb-test-data/88d63ad5c66b1c41ef429585ca2fc3612b2081a9/data/rnaseq_samples/sample4/sample4.tiny_R1.fastq.gz
  fly/reads1_2.fq.gz: https://raw.githubusercontent.com/lcdb/lcdb-test-data/88d63ad5c66b1c41ef429585ca2fc3612b2081a9/data/rnaseq_samples/sample1/sample1.tiny_R2.fastq.gz
  fly/reads2_2.fq.gz: https://raw.githubusercontent.com/lcdb/lcdb-test-data/88d63ad5c66b1c41ef429585ca2fc3612b2081a9/data/rnaseq_samples/sample2/sample2.tiny_R2.fastq.gz
  fly/reads3_2.fq.gz: https://raw.githubusercontent.com/lcdb/lcdb-test-data/88d63ad5c66b1c41ef429585ca2fc3612b2081a9/data/rnaseq_samples/sample3/sample3.tiny_R2.fastq.gz
  fly/reads4_2.fq.gz: https://raw.githubusercontent.com/lcdb/lcdb-test-data/88d63ad5c66b1c41ef429585ca2fc3612b2081a9/data/rnaseq_samples/sample4/sample4.tiny_R2.fastq.gz
  arabidopsis/genome.fa: https://raw.githubusercontent.com/tgirke/systemPipeRdata/0f92b611c9a77304a09387177a99d01a69482b23/inst/extdata/annotation/tair10.fasta
  arabidopsis/annotation.gff: https://raw.githubusercontent.com/tgirke/systemPipeRdata/0f92b611c9a77304a09387177a99d01a69482b23/inst/extdata/annotation/tair10.gff
  arabidopsis/reads_1.fq.gz: https://raw.githubusercontent.com/tgirke/systemPipeRdata/0f92b611c9a77304a09387177a99d01a69482b23/inst/extdata/fastq/SRR446027_1.fastq.gz
  arabidopsis/reads_2.fq.gz: https://raw.githubusercontent.com/tgirke/systemPipeRdata/0f92b611c9a77304a09387177a99d01a69482b23/inst/extdata/fastq/SRR446027_2.fastq.gz
  pombe/genome.fa: https://raw.githubusercontent.com/trinityrnaseq/RNASeq_Trinity_Tuxedo_Workshop/37df0cd4b33d6e9d4b59105516c8cc5cb2954c16/GENOME_data/genome.fa
  pombe/annotation.gff: https://raw.githubusercontent.com/trinityrnaseq/RNASeq_Trinity_Tuxedo_Workshop/37df0cd4b33d6e9d4b59105516c8cc5cb2954c16/GENOME_data/genes.gff3
  pombe/reads_1.fq.gz: https://raw.githubusercontent.com/trinityrnaseq/RNASeq_Trinity_Tuxedo_Workshop/37df0cd4b33d6e9d4b59105516c8cc5cb2954c16/RNASEQ_data/Sp_log.left.fq.gz
  pombe/reads_2.fq.gz: https://raw.githubusercontent.com/trinityrnaseq/RNASeq_Trinity_Tuxedo_Workshop/37df0cd4b33d6e9d4b59105516c8cc5cb2954c16/RNASEQ_data/Sp_log.right.fq.gz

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
