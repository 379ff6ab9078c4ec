# The study behind the manual's tables and figures. docs/how-it-works/paper.md has the commands.
# Each set's second seed comes first, since more is measured on a dataset's first library.
paper:
  peers: [kallisto, salmon2, salmon2-sketch]
  spike_ins: ../DATA/sirv
  study: ../SETS/study1
  datasets:
    clean:
      reference:
        transcripts: ../SETS/clean/transcripts.fa
        tx2gene: ../SETS/clean/tx2gene.tsv
      peers: [kallisto, salmon, salmon2, salmon2-sketch]
      replicates:
        - fastq_1: ../SETS/clean2/reads_1.fq.gz
          fastq_2: ../SETS/clean2/reads_2.fq.gz
          truth: ../SETS/clean2/truth.tsv
          profile: ../DATA/chr20X/profile.tsv.gz
        - fastq_1: ../SETS/clean/reads_1.fq.gz
          fastq_2: ../SETS/clean/reads_2.fq.gz
          truth: ../SETS/clean/truth.tsv
    hard:
      reference:
        transcripts: ../SETS/hard/transcripts.fa
        genome: ../SETS/hard/genome.fa
        gtf: ../SETS/hard/annotation.gtf
      peers: [kallisto, salmon2, salmon2-sketch]
      replicates:
        - fastq_1: ../SETS/hard2/reads_1.fq.gz
          fastq_2: ../SETS/hard2/reads_2.fq.gz
          truth: ../SETS/hard2/truth.tsv
          profile: ../DATA/chr20X/profile.tsv.gz
          peers: [kallisto, salmon2, salmon2-sketch, rsem]
        - fastq_1: ../SETS/hard/reads_1.fq.gz
          fastq_2: ../SETS/hard/reads_2.fq.gz
          truth: ../SETS/hard/truth.tsv
    mouse:
      reference:
        transcripts: ../SETS/mouse2/transcripts.fa
        tx2gene: ../SETS/mouse2/tx2gene.tsv
      peers: [salmon2, salmon2-sketch]
      replicates:
        - fastq_1: ../SETS/mouse2/reads_1.fq.gz
          fastq_2: ../SETS/mouse2/reads_2.fq.gz
          truth: ../SETS/mouse2/truth.tsv
          profile: ../DATA/mouse/profile.tsv.gz
    total:
      reference:
        transcripts: ../SETS/total/transcripts.fa
        genome: ../SETS/total/genome.fa
        gtf: ../SETS/total/annotation.gtf
      peers: [salmon2, salmon2-sketch]
      replicates:
        - fastq_1: ../SETS/total2/reads_1.fq.gz
          fastq_2: ../SETS/total2/reads_2.fq.gz
          truth: ../SETS/total2/truth.tsv
          profile: ../SETS/total2/truth.tsv
          peers: [salmon2, salmon2-sketch, star]
        - fastq_1: ../SETS/total/reads_1.fq.gz
          fastq_2: ../SETS/total/reads_2.fq.gz
          truth: ../SETS/total/truth.tsv
          profile: ../SETS/total/truth.tsv
    degraded:
      reference:
        transcripts: ../SETS/degraded/transcripts.fa
        genome: ../SETS/degraded/genome.fa
        gtf: ../SETS/degraded/annotation.gtf
      peers: [salmon2, salmon2-sketch]
      replicates:
        - fastq_1: ../SETS/degraded2/reads_1.fq.gz
          fastq_2: ../SETS/degraded2/reads_2.fq.gz
          truth: ../SETS/degraded2/truth.tsv
          profile: ../SETS/degraded2/truth.tsv
        - fastq_1: ../SETS/degraded/reads_1.fq.gz
          fastq_2: ../SETS/degraded/reads_2.fq.gz
          truth: ../SETS/degraded/truth.tsv
          profile: ../SETS/degraded/truth.tsv
    # The reads of total, with a sixth of the isoforms missing from the annotation.
    partial:
      reference:
        genome: ../SETS/total2/genome.fa
        gtf: ../SETS/total2/partial.gtf
      peers: [star]
      replicates:
        - fastq_1: ../SETS/total2/reads_1.fq.gz
          fastq_2: ../SETS/total2/reads_2.fq.gz
          alignments: ../SETS/total2/alignments.parquet
    airway:
      reference:
        transcripts: ../DATA/airway-chr1/gencode.v28.transcripts.1.1.10M.fa.gz
      peers: [kallisto, salmon, salmon2, salmon2-sketch, rsem]
      replicates:
        - fastq_1: ../DATA/airway-chr1/SRR1039508_R1.fastq.gz
          fastq_2: ../DATA/airway-chr1/SRR1039508_R2.fastq.gz
