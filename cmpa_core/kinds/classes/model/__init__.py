"""The default for classification, where each item has exactly one of K classes.

One procedure serves any number of classes. `labelling` finds the labels, and `skills` is its model
of the annotators. `proposals` offers rival fits, and `rivals` chooses. `fit` runs those steps, and
then finds CommunityMPA's abilities and communities for the labels.
docs/kinds/classes.md explains it for users.

Annotators get parameters for G *groups* of classes. Each of the commonest classes is a group, and
all the others share one more, the *pool*. So the work does not grow with the number of classes,
and a rare label cannot take on a meaning of its own.
"""
