package simulator

import "slices"

// Fault is something done to a delivery on purpose. The zero Fault is none.
type Fault string

// Sabotage spoils the first attempt of a real delivery; the vendor then retries.
const (
	DropAnswer Fault = "drop-answer" // the receiver answers, and the answer is lost
	HangUp     Fault = "hang-up"     // the connection closes just after the request
)

// A forgery is a request that the vendor did not send. It is made once and never retried.
const (
	WrongKey       Fault = "wrong-key"
	NoSignature    Fault = "no-signature"
	EmptySignature Fault = "empty-signature"
	ShortSignature Fault = "short-signature"
	AlteredBody    Fault = "altered-body"
	CutOff         Fault = "cut-off"
	Stale          Fault = "stale"
)

var forgeries = []Fault{WrongKey, NoSignature, EmptySignature, ShortSignature, AlteredBody, CutOff, Stale}

// Faults lists every Fault.
var Faults = append([]Fault{DropAnswer, HangUp}, forgeries...)

// Forged reports whether f makes a request that the receiver must not act on.
func (f Fault) Forged() bool { return slices.Contains(forgeries, f) }

// Lacks says why f cannot happen with this vendor, or returns "" if it can.
func (p *Profile) Lacks(f Fault) string {
	if f == Stale && !p.Signature.SignsTime() {
		return p.Name + " signs no timestamp"
	}
	return ""
}
