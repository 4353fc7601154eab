package simulator

import "slices"

// Fault is something done to a delivery on purpose. The zero Fault is none.
type Fault string

// Sabotage spoils the first attempt of a real delivery; the vendor then retries.
const (
	DropAnswer Fault = "drop-answer" // the receiver answers, and the answer is lost
	HangUp     Fault = "hang-up"     // the connection closes just after the request
)

// During a rotation, every attempt carries the receiver's signature and one under a key that it lacks.
const (
	RotationFirst Fault = "rotation-first"
	RotationLast  Fault = "rotation-last"
)

// Outage keeps every attempt from reaching the receiver.
const Outage Fault = "outage"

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

// Faults lists the faults that need nothing but a receiver.
var Faults = append([]Fault{DropAnswer, HangUp, RotationFirst, RotationLast}, forgeries...)

// Forged reports whether f makes a request that the receiver must not act on.
func (f Fault) Forged() bool { return slices.Contains(forgeries, f) }

// Lacks says why f cannot happen with this vendor, or returns "" if it can.
func (p *Profile) Lacks(f Fault) string {
	if f == Stale && !p.Signature.SignsTime() {
		return p.Name + " signs no timestamp"
	}
	if f.rotates() && p.Signature.Separator == "" {
		return p.Name + " sends one signature only"
	}
	return ""
}

func (f Fault) rotates() bool { return f == RotationFirst || f == RotationLast }
