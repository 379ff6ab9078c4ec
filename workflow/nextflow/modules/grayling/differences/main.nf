process GRAYLING_DIFFERENCES {
    tag "${meta.id}"
    label 'process_medium'

    conda "${moduleDir}/environment.yml"
    container 'grayling.invalid/grayling:0.2.0'

    input:
    tuple val(meta), path(results, stageAs: 'quant/*', arity: '1..*'), path(sheet, stageAs: 'sheet/*')
    tuple val(contrasts), val(blocks)

    output:
    tuple val(meta), path('differences'), emit: results
    tuple val("${task.process}"), val('grayling'), eval("grayling --version | sed 's/.* //'"), topic: versions, emit: versions_grayling

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    def design = contrasts.collect { each -> '--contrast=' + each } + blocks.collect { each -> '--block=' + each }
    def words = (results + ['--samples', sheet] + design).collect { word -> "'" + word.toString().replace("'", "'\\''") + "'" }
    """
    grayling differences ${words.join(' ')} --threads ${task.cpus} --device cpu --output differences ${args}
    """

    stub:
    """
    mkdir differences
    """
}
