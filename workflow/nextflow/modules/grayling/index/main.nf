process GRAYLING_INDEX {
    tag "${meta.id}"
    label 'process_medium'

    conda "${moduleDir}/environment.yml"
    container 'grayling.invalid/grayling:0.2.0'

    input:
    tuple val(meta), path(transcripts, stageAs: 'transcripts??/*', arity: '0..*'), path(genome, stageAs: 'genome??/*', arity: '0..*'), path(gtf, stageAs: 'gtf??/*', arity: '0..*'), path(tx2gene, stageAs: 'tx2gene??/*', arity: '0..*')

    output:
    tuple val(meta), path("${prefix}"), emit: index
    tuple val("${task.process}"), val('grayling'), eval("grayling --version | sed 's/.* //'"), topic: versions, emit: versions_grayling

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    prefix = task.ext.prefix ?: "${meta.id}_index"
    def flags = [genome: genome, gtf: gtf, tx2gene: tx2gene].collectMany { name, files -> files.collect { file -> '--' + name + '=' + file } }
    def words = (flags + ['--output=' + prefix, '--'] + transcripts).collect { word -> "'" + word.toString().replace("'", "'\\''") + "'" }
    """
    grayling index --threads ${task.cpus} ${args} ${words.join(' ')}
    """

    stub:
    prefix = task.ext.prefix ?: "${meta.id}_index"
    """
    mkdir -- '${prefix.replace("'", "'\\''")}'
    """
}
