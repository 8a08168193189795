// Package clienttest runs the real clients against a scripted model and returns
// what that model was sent. Each client's driver is in its own folder.
//
// It is built only on Linux and with the tag "clients":
//
//	.ci/install-clients DIR
//	GITMEM_TEST_CLIENTS=DIR go test -tags clients ./internal/client/clienttest
//
// Call [Isolate] first in TestMain, then [Session.Run]. A client gets a network
// that holds only loopback, an environment built from nothing and a dummy key.
// The file system is not confined: scripted commands really run.
package clienttest
