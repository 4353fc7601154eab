package scenarios

import (
	"slices"

	"github.com/dejahook/dejahook/simulator"
)

// Stage is what a scenario is played on: the vendor, and what the config makes possible.
type Stage struct {
	Profile *simulator.Profile
	// Subscribed limits the events that the vendor sends. Nil means all.
	Subscribed []*simulator.EventKind
	// Asked lists the events that the receiver is known to want, and Refused the others that it turns down.
	Asked, Refused []*simulator.EventKind
	// Watched lists the events whose duplicates a probe would see.
	Watched []*simulator.EventKind
	// NeedParents lists the states that a receiver takes only after the earlier ones.
	NeedParents []*simulator.EventKind
	Replicas    int
	// Quick rules out the vendor's real waits.
	Quick                 bool
	Managed, Sinks, Setup bool
	// Pull is set where the receiver can be told to reconcile, and Voids where a probe shows a void.
	Pull, Voids bool
	// OnlyResponses is set when no effect is observed.
	OnlyResponses bool
}

// Sends reports whether the vendor would send kind to this receiver.
func (st Stage) Sends(kind *simulator.EventKind) bool {
	return st.Subscribed == nil || slices.Contains(st.Subscribed, kind)
}

// Lifecycle returns the states that the receiver takes, oldest first, or none if it asked for none.
func (st Stage) Lifecycle() []*simulator.EventKind {
	life := slices.DeleteFunc(st.Profile.Lifecycle(), func(k *simulator.EventKind) bool {
		return !st.Sends(k) || slices.Contains(st.Refused, k)
	})
	if !slices.ContainsFunc(life, func(k *simulator.EventKind) bool { return slices.Contains(st.Asked, k) }) {
		return nil
	}
	return life
}

// Lack is the error of a scenario that cannot be played on a stage. It says what is missing.
type Lack string

func (l Lack) Error() string { return string(l) }

// money returns the money event or, where that has no effect, the first event that has one.
func (st Stage) money() *simulator.EventKind {
	money := st.Profile.Kind(st.Profile.Roles.Money)
	if len(st.Watched) == 0 || slices.Contains(st.Watched, money) {
		return money
	}
	return st.Watched[0]
}

const unmanaged Lack = "the config gives no way to restart the receiver (receiver.exec, container, or kill and start)"

func (st Stage) lacks(f simulator.Fault) Lack {
	switch {
	case (f == Crash || f == CrashAfterAck) && !st.Managed:
		return unmanaged
	case (f == DownstreamError || f == DownstreamStall) && !st.Sinks:
		return "no effect is a sink"
	}
	return Lack(st.Profile.Lacks(f))
}
