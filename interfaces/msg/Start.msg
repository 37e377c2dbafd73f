# The life that the nodes are about to live, so that only the recorder reads its file.
Body body
string method
uint64 seed
int64 age  # the cycles lived so far
Snapshot[] snapshots  # one for each stage
