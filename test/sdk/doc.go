// Package sdk proves the built-in profiles against the vendors' own SDKs. It is a module of its
// own, so that users of dejahook never download them, and it drives the built command.
package sdk
