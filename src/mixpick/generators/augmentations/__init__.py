"""Augmentations: each turns windows of another corpus into new ones.

One is a module with a `VERSION`, a class `Ranges` of `AugmentationRanges`, and a compiled function
`apply(rng, ranges, x, others, length)`. `x` is a window as float64, without the padding at its end
but perhaps with gaps. `others` are the windows after it. The result is cut or padded to `length`.
"""
