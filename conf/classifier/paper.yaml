# Equations (7) to (10) as printed.
classifier: paper
