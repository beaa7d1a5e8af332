note: This demo stages a study that goes wrong, on a synthetic task, to show what the report then says.
steps:
  - {say: The plan is locked., lock: }
  - {say: "The measurements arrive, without seed 7.", script: {command: [measure.py]}}
  - commit: {message: Add the measurements}
  - {say: The run flags the missing seed., run: }
  - say: The authors explain it.
    explain:
      id: seeds_missing
      reason: The machine that ran seed 7 was reclaimed before it had finished
      type: unforeseen event
      impact: Nine pairs are left; the loss had nothing to do with the outcome
  - {say: "Having seen the result, they change the test, and amend the plan.", edit: {old: paired_t, new: wilcoxon}}
  - amend: {reason: "The differences were strongly skewed, which the plan had not foreseen"}
  - run:
  - say: They try two more comparisons, and declare an earlier sweep.
    explore: {claim: Ridge has the smaller worst case, test: wilcoxon, outcome: worst, by: method}
  - explore:
      claim: The difference holds in the first five seeds alone
      test: wilcoxon
      by: method
      where: seed in ('1', '2', '3', '4', '5')
  - declare: {comparisons: 6, note: A sweep over the penalty in a notebook}
