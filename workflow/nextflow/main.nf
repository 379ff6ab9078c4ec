// A whole study, from the sample sheet that the Snakemake workflow takes. The parameters are in nextflow.config.

include { GRAYLING_COLLECT     } from './modules/grayling/collect/main'
include { GRAYLING_DIFFERENCES } from './modules/grayling/differences/main'
include { GRAYLING_QUANT       } from './modules/grayling/quant/main'
include { GRAYLING_REPORT      } from './modules/grayling/report/main'
include { QUANTIFY_GRAYLING    } from './subworkflows/quantify_grayling/main'

process GRAYLING_SHEET {
    label 'process_single'

    conda "${projectDir}/modules/grayling/differences/environment.yml"
    container 'localhost/grayling:0.2.0'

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
    def sources = [params.transcripts, params.genome, params.gtf, params.tx2gene]
    if (!params.samples) {
        error('Give the sample sheet with --samples.')
    }
    if (params.index ? sources.any() : !sources.any()) {
        error('Give either --index, or the reference to index: --transcripts, --genome, --gtf, --tx2gene.')
    }
    if (params.sketch) {
        closeToOthers(file("${params.outdir}/private", glob: false))
    }
    def sheet = existing(params.samples)
    def contrasts = texts(params.contrasts)
    def blocks = texts(params.block)
    def design = contrasts.collect { each -> '--contrast=' + each } + blocks.collect { each -> '--block=' + each }
    def samples = GRAYLING_SHEET(sheet, design).map { text -> new groovy.json.JsonSlurperClassic().parseText(text) }
    def reads = samples.flatMap { all -> all.collect { sample -> readsOf(sample) } }

    def quantified = params.index
        ? GRAYLING_QUANT(reads, [[id: 'reference'], existing(params.index)])
        : QUANTIFY_GRAYLING(reads, channel.of([[id: 'reference']] + sources.collect { path -> allExisting(path) }))

    // In the sheet's order, whichever sample ends first. A sample that is missing is an error.
    def study = quantified.results
        .toList()
        .map { done -> [done.collectEntries { meta, folder -> [(meta.id): folder] }] }
        .combine(samples.map { all -> [all.collect { sample -> sample.name }] })
        .map { folders, names -> [[id: 'study'], names.collect { name -> folders[name] ?: error("${name} has no results.") }, sheet] }
    GRAYLING_COLLECT(study)
    def differences = contrasts ? GRAYLING_DIFFERENCES(study, [contrasts, blocks]).results : channel.empty()
    def further = quantified.sketch.mix(differences).map { _meta, path -> path }.toSortedList { one, other -> one.name <=> other.name }
    GRAYLING_REPORT(study.combine(further.map { all -> [all] }).map { meta, folders, _sheet, all -> [meta, folders + all, sheet] })
}
