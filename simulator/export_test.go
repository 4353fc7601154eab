package simulator

var (
	CheckLocal = checkLocal
	SignAt     = (*Sender).signAt
)
