def report(what, measured, baseline, unit, target="", met=None):
    outcome = "" if met is None else f"  target {target}: {'met' if met else 'MISSED'}"
    figures = f"{measured:8.2f} {unit:2}  baseline {baseline:8.2f} {unit:2}  ratio {measured / baseline:5.2f}"
    print(f"  {what:34}{figures}{outcome}", flush=True)
