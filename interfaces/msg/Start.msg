# The life that the nodes are about to live, so that only the recorder reads its file.
Body body
string method
int64 seed
int64 age  # the cycles lived so far
int64 lead  # the uncommitted cycles that may lie behind a new intention
Snapshot[] snapshots  # one for each stage
