process GRAYLING_COLLECT {
    tag "${meta.id}"
    label 'process_low'

    conda "${moduleDir}/environment.yml"
    container 'grayling.invalid/grayling:0.2.0'

    input:
    tuple val(meta), path(results, stageAs: 'quant/*', arity: '1..*'), path(sheet, stageAs: 'sheet/*')

    output:
    tuple val(meta), path('matrices'), emit: matrices
    tuple val(meta), path('provenance.json'), emit: provenance
    tuple val("${task.process}"), val('grayling'), eval("grayling --version | sed 's/.* //'"), topic: versions, emit: versions_grayling

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    def words = (results + (sheet ? ['--samples', sheet] : [])).collect { word -> "'" + word.toString().replace("'", "'\\''") + "'" }
    """
    grayling collect ${words.join(' ')} --inputs quant --provenance provenance.json --threads ${task.cpus} --output matrices ${args}
    """

    stub:
    """
    mkdir matrices
    touch provenance.json
    """
}
