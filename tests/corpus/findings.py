"""Reading a receipt's findings by their codes."""


def codes(corpus):
    return [finding.code for finding in corpus.receipt.findings]


def said(corpus, code):
    """The words of the findings with this code, for checking the figures and names in them."""
    return " ".join(str(each) for each in corpus.receipt.findings if each.code == code)
