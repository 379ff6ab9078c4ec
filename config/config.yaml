# Grayling's config. Relative paths, here and in the sample sheet, start from the working directory.
# As written it runs an example: the files under results/example/ are simulated when something names them.
# For your own data, replace every path that leads there. A commented key shows its default.

# The sample sheet: sample, fastq_1, fastq_2, strandedness, and any further columns.
samples: config/samples.csv

# What the reads are aligned to.
reference:
  # Transcript FASTA, plain or compressed: one file or a list. Not needed with both genome and gtf.
  transcripts: results/example/transcripts.fa
  # Genome FASTA, one for each species. Reads that fit it better are set aside.
  genome: results/example/genome.fa
  # GTF or GFF3, one or more. Gives genes and, with the genome, their unspliced RNA.
  gtf: results/example/genes.gtf
  # A table of transcript and gene, or several, in place of a GTF.
  # tx2gene:
  # FASTA of further transcripts that the annotation does not name, or several.
  # spike_ins:
  # A folder from `grayling index`, in place of all the files above. It is only read, so projects can share it.
  # index:

# The groups to compare, each as COLUMN:LEVEL:REFERENCE of the sheet, such as group:treated:control.
# contrasts:

# Columns of the sheet that the contrasts allow for, such as donor or batch.
# block:

# With gpu, the align and estimate rules request a GPU and use the GPU environment. Values: cpu, gpu.
# device: cpu

# The Slurm partition of the jobs that request a GPU. Under the profile `gpu`, it is `gpu` unless given.
# gpu_partition:

# The image in which jobs run under --use-apptainer: a file, or an address such as docker://HOST/IMAGE.
# container: grayling-0.2.0.sif

# Options of `grayling index`.
index:
  # Seed length: the shortest exact match that is always found, and the shortest read aligned.
  # k: 29

# Options of `grayling align`.
align:
  # Also write results/align/SAMPLE/alignments.bam.
  # write_bam: false
  # Also write results/align/SAMPLE/unassigned.fq.gz.
  # write_unassigned: false
  # Also write results/align/SAMPLE/genome.bam, sorted and indexed. This and the next three need reference.genome.
  # genome_bam: false
  # Also write results/align/SAMPLE/SJ.out.tab.
  # junctions: false
  # Also write results/align/SAMPLE/Chimeric.out.junction, and put fragments across fusions in genome.bam.
  # chimeras: false
  # Also write results/align/SAMPLE/coverage.forward.bw, coverage.reverse.bw and coverage.both.bw.
  # coverage: false
  # The kind of genome.bam's index. A chromosome of over 536 Mb needs csi. Values: bai, csi.
  # bam_index: bai
  # A file of first mates alone holds both mates, one after the other.
  # interleaved: false
  # Count molecules by UMI. NNNNNNXXXX: the first mate starts with the UMI (N) and bases to skip (X). +NNNNNN: the
  # second mate does. NNNXX+NNNXX: both do. name: the UMI ends the read's name.
  # umi:
  # pseudo: kallisto's model. rsem: RSEM's. full: also gaps, clips, biases and unspliced RNA. Values: pseudo, rsem,
  # full.
  # evidence: full
  # Mean fragment length of single reads; else 200.
  # fragment_mean:
  # Its standard deviation; else 80.
  # fragment_sd:
  # Turn length correction off for 3' tags, where length gives no more reads.
  # length_correction: true
  # Make no sketch of variants, even where it is given a place.
  # sketch: true

# Options of `grayling estimate`.
estimate:
  # em: maximum likelihood. vb: a sparse prior, usually nearer the truth. neural: a network in place of EM. Values: em,
  # vb, neural.
  # estimator: vb
  # Let EM finish wherever the network misses EM's tolerance.
  # polish: false
  # Bootstrap replicates.
  # bootstraps: 0
  # Replicates from the posterior sampler, in place of bootstraps.
  # gibbs: 0
  # Seed of the bootstrap. It serves the sampler too.
  # seed: 0
  # Network weights from grayling train, in place of the shipped ones.
  # weights:
  # The same for the intervals, from grayling train --intervals.
  # interval_weights:

# The comparison of EM with the network.
compare:
  # How many samples, from the top of the sheet, the estimators are compared on. 0 turns the comparison off.
  # samples: 2
  # For each sample whose true counts are known, a table of transcript and count. These samples are compared too.
  truth:
    sample1: results/example/sample1_truth.tsv
    sample2: results/example/sample2_truth.tsv

# The page that judges the samples.
report:
  # The title of results/report.html.
  # title:

# The target `train`, which runs only on request.
train:
  # Seed of the simulation and the training.
  # seed: 0
  # Steps of the optimizer.
  # steps: 2000
  # Train the network of the intervals instead.
  # intervals: false

# The study that the rule `paper` runs.
paper:
  # How many libraries are simulated, if no dataset is named.
  # seeds: 3
  # The pairs in each of those. The reference and the other simulations grow with it.
  # fragments: 500000
  # The other tools to run. The figures name those that are not installed. Values: any of kallisto, salmon, rsem,
  # salmon2, salmon2-sketch, star.
  # peers: ["kallisto", "salmon", "rsem", "salmon2", "salmon2-sketch", "star"]
  # References, reads and truth tables to use in place of the simulation: see docs/how-it-works/paper.md.
  # datasets:
  # Whether to fetch and score real spike-ins (50 MB), or their folder. By default, if no dataset is named.
  # spike_ins:
  # Whether to simulate and test a study with known differences, or the folder of one. The default is the same.
  # study:
