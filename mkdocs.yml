# Zensical builds the site from this file.
site_name: Grayling
site_dir: build/site
theme:
  font: false # the reader's own, so that nothing is fetched
  features: [navigation.footer, content.code.copy, search.highlight]
plugins: [search, offline] # so that the site also opens from its folder
extra:
  polyfills: [site/iframe-worker.js] # without a script of this name, `offline` fetches one from another host
extra_css: [site/site.css]
extra_javascript: [site/wide.js]
exclude_docs: |
  *.py
  __pycache__/
strict: true
nav:
  - index.md
  - Tutorial:
      - tutorial/airway.md
  - How-to:
      - how-to/study.md
      - how-to/differences.md
      - how-to/warnings.md
      - how-to/downstream.md
      - how-to/switching.md
      - how-to/libraries.md
      - how-to/tags-and-umis.md
      - how-to/cluster.md
      - how-to/gpu.md
      - how-to/nextflow.md
      - how-to/simulation.md
  - Reference:
      - reference/glossary.md
      - reference/commands.md
      - reference/config.md
      - reference/inputs.md
      - reference/outputs.md
      - reference/genome.md
      - reference/report.md
      - reference/api.md
      - compatibility.md
  - How it works:
      - how-it-works/overview.md
      - Interactive guide: guide/index.html
      - how-it-works/model.md
      - how-it-works/splicing.md
      - how-it-works/estimation.md
      - how-it-works/intervals.md
      - how-it-works/differences.md
      - how-it-works/neural.md
      - how-it-works/accuracy.md
      - how-it-works/performance.md
      - how-it-works/paper.md
      - how-it-works/benchmarks.md
      - how-it-works/gpu-code.md
      - how-it-works/architecture.md
      - how-it-works/credits.md
