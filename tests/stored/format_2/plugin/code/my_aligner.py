from bss.align import align_sequences


def align(bins, power=0.5):
    return align_sequences(bins.posteriors**power)
