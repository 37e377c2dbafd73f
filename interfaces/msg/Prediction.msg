# A cycle, and what the signatures expect of the next from the view alone.
Enacted enacted
int64 version  # of the SignatureModel
float64[] certitudes  # for each primary, -1 (will fail) to 1 (will succeed)
float64[] sureness  # for each primary, of the least sure signature that it would test
