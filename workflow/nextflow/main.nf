// A whole study, from the sample sheet that the Snakemake workflow takes. The parameters are in nextflow.config.

include { GRAYLING_COLLECT     } from './modules/grayling/collect/main'
include { GRAYLING_DIFFERENCES } from './modules/grayling/differences/main'
include { GRAYLING_QUANT       } from './modules/grayling/quant/main'
include { GRAYLING_REPORT      } from './modules/grayling/report/main'
include { QUANTIFY_GRAYLING    } from './subworkflows/quantify_grayling/main'

process GRAYLING_SHEET {
    label 'process_single'

    conda "${projectDir}/modules/grayling/differences/environment.yml"
    container 'grayling.invalid/grayling:0.2.0'

    input:
    path sheet
    val design

    output:
    stdout

    script:
    def words = design.collect { word -> "'" + word.replace("'", "'\\''") + "'" }
    """
    grayling sheet ./${sheet} ${words.join(' ')}
    """
}

process GRAYLING_EXAMPLE {
    label 'process_single'

    conda "${projectDir}/modules/grayling/differences/environment.yml"
    container 'grayling.invalid/grayling:0.2.0'

    output:
    path 'samples.csv', emit: sheet
    tuple path('example/transcripts.fa'), path('example/genome.fa'), path('example/genes.gtf'), emit: reference

    script:
    """
    grayling simulate --samples 2 --genes 50 --fragments 10000 --output example
    echo sample,fastq_1,fastq_2 > samples.csv
    for name in sample1 sample2; do
        echo "\$name,\"\$PWD/example/\${name}_1.fq.gz\",\"\$PWD/example/\${name}_2.fq.gz\"" >> samples.csv
    done
    """
}

def existing(path) {
    return path ? file(path.toString(), checkIfExists: true, glob: false) : []
}

def allExisting(paths) {
    return [paths ?: []].flatten().collect { path -> existing(path) }
}

def texts(given) {
    return [given ?: []].flatten().collect { each -> each.toString() }
}

// Nextflow keeps the last value of a parameter that is given twice.
def refuseRepeats() {
    def names = workflow.commandLine.replaceAll(/'[^']*'/) { quoted -> quoted.startsWith("'--") ? quoted[1..-2].tokenize('=')[0] : '' }.tokenize().collect { word -> word.tokenize('=')[0] }
    def twice = params.keySet().find { name -> names.count('--' + name) > 1 }
    if (twice) {
        error("--${twice} is given twice. For several files, give a list in a -params-file.")
    }
}

def refuseOddSwitches() {
    def switches = ['example', 'genome_bam', 'junctions', 'chimeras', 'coverage', 'write_unassigned', 'sketch']
    def odd = switches.find { name -> !(params[name].toString().toLowerCase() in ['true', 'false']) }
    if (odd) {
        error("--${odd} is true or false, not ${params[odd]}.")
    }
}

// Before anything is published into it.
def closeToOthers(folder) {
    if (folder.scheme == 'file' && !(folder.mkdirs() && folder.setPermissions('rwx------'))) {
        error("Cannot close ${folder} to other users. Choose another --outdir, or give --sketch false.")
    }
}

def readsOf(sample) {
    def paths = sample.bam ? [sample.bam] : sample.second ? [sample.first, sample.second].transpose().flatten() : sample.first
    return [[id: sample.name, single_end: !sample.second, strandedness: sample.strandedness], paths.collect { path -> existing(path) }]
}

workflow {
    refuseRepeats()
    refuseOddSwitches()
    def sources = [params.transcripts, params.genome, params.gtf, params.tx2gene]
    def sheets = [params.samples, params.input].findAll()
    def simulated = params.example.toString().toBoolean()
    if (simulated && (sheets || params.index || sources.any())) {
        error('The profile test simulates its study, so give it no sheet and no reference.')
    }
    if (!simulated && sheets.size() != 1) {
        error('Give the sample sheet with either --samples or --input.')
    }
    if (!simulated && (params.index ? sources.any() : !sources.any())) {
        error('Give either --index, or the reference to index: --transcripts, --genome, --gtf, --tx2gene.')
    }
    if (params.sketch.toString().toBoolean()) {
        closeToOthers(file("${params.outdir}/private", glob: false))
    }
    def example = simulated ? GRAYLING_EXAMPLE() : null
    def sheet = simulated ? example.sheet : channel.value(existing(sheets[0]))
    def reference = simulated
        ? example.reference.map { paths -> paths + [[]] }
        : channel.of(sources.collect { path -> allExisting(path) })
    def contrasts = texts(params.contrasts)
    def blocks = texts(params.block)
    def design = contrasts.collect { each -> '--contrast=' + each } + blocks.collect { each -> '--block=' + each }
    def samples = GRAYLING_SHEET(sheet, design).map { text -> new groovy.json.JsonSlurperClassic().parseText(text) }
    def reads = samples.flatMap { all -> all.collect { sample -> readsOf(sample) } }

    def quantified = params.index
        ? GRAYLING_QUANT(reads, [[id: 'reference'], existing(params.index)])
        : QUANTIFY_GRAYLING(reads, reference.map { paths -> [[id: 'reference']] + paths })

    // In the sheet's order, whichever sample ends first. A sample that is missing is an error.
    def study = quantified.results
        .toList()
        .map { done -> [done.collectEntries { meta, folder -> [(meta.id): folder] }] }
        .combine(samples.map { all -> [all.collect { sample -> sample.name }] })
        .combine(sheet)
        .map { folders, names, table -> [[id: 'study'], names.collect { name -> folders[name] ?: error("${name} has no results.") }, table] }
    GRAYLING_COLLECT(study)
    def differences = contrasts ? GRAYLING_DIFFERENCES(study, [contrasts, blocks]).results : channel.empty()
    def further = quantified.sketch.mix(differences).map { _meta, path -> path }.toSortedList { one, other -> one.name <=> other.name }
    GRAYLING_REPORT(study.combine(further.map { all -> [all] }).map { meta, folders, table, all -> [meta, folders + all, table] })
}
