package simulator

var CheckLocal = checkLocal
