// My work so far.
