"""One module for each command, named as the command is.

To add a command, write its module and give it a row in COMMANDS. The module has two functions:

    configure(parser)  declares its flags; ../options.py has those that commands share
    run(args)          does the work, and returns the exit status, or None for 0
"""

COMMANDS = {
    "tag": "label files or standard input",
    "ingredients": "turn recipe ingredient lines into names, amounts and units",
    "eval": "measure accuracy against reference labels",
    "compare": "check that another model or tool gives the same answers",
    "explain": "show why each token got its label",
    "teach": "correct a model's mistakes from a few examples",
    "info": "describe a model",
    "convert": "write a model as JSON, CRFsuite or CRF++, pruned or quantized if asked",
    "sweep": "compare accuracy and size across bit widths and thresholds",
    "rules": "derive forbidden transitions from labelled data",
    "vendor": "copy the one-file decoder into your project, with a model beside it",
    "bundle": "write one runnable, importable file: decoder and model",
    "standin": "write a wheel that pip accepts in place of python-crfsuite",
}
