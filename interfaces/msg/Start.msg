# The life that the nodes are about to live.
Body body
string method
int64 seed
int64 age  # the cycles lived so far
int64 lead  # the uncommitted cycles that may lie behind a new intention
Snapshot[] snapshots  # one for each shipped stage, unless the age is 0
Setting[] coefficients  # those that the user has set
Setting[] levels  # of the needs
string life  # its file, from which a stage with no snapshot relives it
