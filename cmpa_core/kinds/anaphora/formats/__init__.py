"""The files that only anaphora reads or writes: MAS-XML, INCEpTION and the CoNLL family."""
