# pawl on itself, from the active .venv.
repos:
  - repo: local
    hooks:
      - id: pawl
        name: pawl
        entry: pawl check
        language: system
        always_run: true
        require_serial: true
      - id: generated-fresh
        name: generated-fresh
        entry: pawl generated-fresh
        language: system
        always_run: true
        require_serial: true
