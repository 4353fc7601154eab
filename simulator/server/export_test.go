package server

var ControlRouter = (*Vendor).controlRouter
