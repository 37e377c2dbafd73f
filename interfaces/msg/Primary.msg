# A primary interaction: an action with one of its results, and how much the agent likes it.
string name
string action
float64 valence
