# The bundled talkers.
path: null # any other folder of speech: one file or one folder per talker
