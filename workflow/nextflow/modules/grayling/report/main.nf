process GRAYLING_REPORT {
    tag "${meta.id}"
    label 'process_low'

    conda "${moduleDir}/environment.yml"
    container 'grayling.invalid/grayling:0.2.0'

    input:
    tuple val(meta), path(results, stageAs: 'quant/*', arity: '1..*'), path(sheet, stageAs: 'sheet/*')

    output:
    tuple val(meta), path('report.html'), emit: html
    tuple val(meta), path('report.tsv'), emit: table
    tuple val("${task.process}"), val('grayling'), eval("grayling --version | sed 's/.* //'"), topic: versions, emit: versions_grayling

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    def differences = results.findAll { each -> each.toRealPath().resolve('joint_transcript_counts.parquet').exists() }
    def folders = results.findAll { each -> each.toRealPath().isDirectory() } - differences
    def words = (folders + differences.collectMany { each -> ['--differences', each] } + (sheet ? ['--samples', sheet] : [])).collect { word -> "'" + word.toString().replace("'", "'\\''") + "'" }
    """
    grayling report ${words.join(' ')} --sketches quant --table report.tsv --output report.html ${args}
    """

    stub:
    """
    touch report.html report.tsv
    """
}
