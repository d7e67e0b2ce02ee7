package git

// PushWithin is [Repo.PushOver] with another time limit.
var PushWithin = (*Repo).pushWithin
