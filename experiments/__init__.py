"""Rooms, corpora, sweeps, result tables and figures.

    conf/ + overrides -> cells -> scene -> scores -> results folder -> figures, tables, verdicts
    sweep/               cell.py  scenes/  trials/   results.py        presentation/

`studies/` holds what is particular to one experiment, and `support/` what all stages use.

Adding an experiment
--------------------
1. Write `conf/experiment/NAME.yaml`. It may change any setting of `conf/config.yaml`, and add its
   own, which can then be overridden and swept like the rest:

       # @package _global_
       experiment:
         name: NAME
         title: One line
         compute: studies.mine:compute  # by default, a trial: separate and score
         present: studies.mine          # by default, a comparison of the systems' scores
       method: null                 # only if nothing is separated; then set `listen: 0` too
       threshold: 0
       grid:                        # every combination of these
         room: [anechoic]
         talkers.count: [2, 3]
         threshold: [0, 10]
       cases:                       # optional: labelled scenes, in the column `case`
         Dry: {room: shoebox, room.rt60: 0.13, array.microphones: 2}
       variants:                    # optional: labelled methods, in the column `variant`
         Short window: {method: sawada2007, method.window: 0.064}

   A key is skipped where it means nothing, as `room.rt60` is in an anechoic room. Each key that
   varies becomes a column under its own name, except that `room.rt60` and `room.distance` become
   `rt60` and `distance`.

2. In `studies/mine.py`, `compute(cell, scene)` returns a row, or a list of rows: a dict of numbers,
   texts and small arrays. See `cell.Cell` and `scenes.Scene`. In `trials/trial.py`, `run` gives the
   `Separation` of the cell's method, and `score` its scores. Signals under the key `audio`
   are kept as sound files for a few scenes. Raising `cell.NotApplicable` marks the row so; any
   other exception marks it as failed. Arrays too large for every row belong in an example: one more
   cell, computed by `experiment.example` at the first point of the grid as changed by `example`.

3. The `present` module may define `plots(results)`, `tables(results)` and `verdicts(results)`,
   which yield the `Plot`, `Table` and `Verdict` of `presentation/exhibits.py`. The first table is
   printed after the sweep. `presentation/comparison.py` is the model.

Reading results
---------------
    from bss.experiments.presentation import publish
    from bss.experiments.results import Results

    results = Results(folder)
    results.table, results.ok, results.failed     # rows of results.csv: all, or by status
    results.title, .conditions, .systems, .score, .config
    results.array(row, column), results.example   # arrays
    results.audio         # per kept scene: .labels, .mixture, .references, .outputs[system]
    publish.plots(results)      # .name and .caption of folder/figures/<name>.png and .pdf
    publish.tables(results)     # .name, .caption, .frame
    publish.verdicts(results)   # .claim, .test, .holds, .word, .evidence, .numbers
    publish.publish(results)    # writes all three again

`sweep.run.sweep(["room.rt60=0.2", "output=DIR"])` runs a sweep from Python and returns its results.
"""
