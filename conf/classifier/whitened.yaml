# The same EM on whitened bins.
classifier: whitened
