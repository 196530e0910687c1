"""Utilities that read the results of `recall --json`."""


def get_recall_results(journal, *args):
    return journal.run_whydone("recall", *args, "--json").json["results"]


def get_recall_slugs(journal, *args):
    return [result["id"][9:] for result in get_recall_results(journal, *args)]
