"""What every stage uses: settings, files, table formats, fingerprints and processes."""
