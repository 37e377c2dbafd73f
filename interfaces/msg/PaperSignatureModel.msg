# The relevant weights of the 2016 paper's signatures.
int64 version  # the cycle at which they were read
bool merged  # whether visual interactions are merged, and so have no signatures
int32[] opposite  # primaries by primaries: 1 where two are opposite
float64[] bias  # primaries by primaries: a signature's bias plus its weight for the last primary

# The signature of `interaction` gives this weight to the visual interaction `source`.
int32[] interaction
int32[] source
float64[] weight
