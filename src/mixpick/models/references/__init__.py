"""Forecasters that mixpick does not train, against which its runs are measured."""
