package server_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/gorilla/mux"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/tidwall/gjson"

	. "github.com/dejahook/dejahook/internal/testkit"
	"github.com/dejahook/dejahook/simulator"
	"github.com/dejahook/dejahook/simulator/server"
)

// rig is a vendor and its receiver, on real sockets and real time.
type rig struct {
	vendor        *server.Vendor
	url, receiver string
	status, delay atomic.Int64

	mu       sync.Mutex
	bodies   []string
	arrivals []time.Time
}

var description = sync.OnceValue(func() *openapi3.T { return Must(openapi3.NewLoader().LoadFromFile("openapi.yaml")) })

func newRig(vendor string, tune func(*server.Options)) *rig {
	r := &rig{}
	r.status.Store(200)
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		body, _ := io.ReadAll(req.Body)
		r.mu.Lock()
		r.bodies, r.arrivals = append(r.bodies, string(body)), append(r.arrivals, time.Now())
		r.mu.Unlock()
		_ = simulator.Sleep(req.Context(), time.Duration(r.delay.Load()))
		w.WriteHeader(int(r.status.Load()))
	}))
	DeferCleanup(receiver.Close)
	options := server.Options{Profile: Must(simulator.Load(vendor)), Target: simulator.Target{URLs: []string{receiver.URL}, Secret: "abcd"}, MaxWait: time.Millisecond}
	if tune != nil {
		tune(&options)
	}
	r.vendor, r.receiver = Must(server.New(options)), receiver.URL
	DeferCleanup(r.vendor.Close)
	running, base, err := server.Listen("", r.vendor.Handler())
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(running.Close)
	r.url = base
	r.vendor.API().SetBase(base)
	return r
}

func realWaits(o *server.Options) { o.MaxWait = 0 }

type answer struct {
	gjson.Result
	Status int
	Header http.Header
}

func call(method, url, body string, headers ...string) answer {
	GinkgoHelper()
	request := Must(http.NewRequest(method, url, strings.NewReader(body)))
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Set(name, value)
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	Expect(err).NotTo(HaveOccurred())
	defer response.Body.Close()
	return answer{gjson.ParseBytes(Must(io.ReadAll(response.Body))), response.StatusCode, response.Header}
}

// control makes a call that must succeed, with an answer that fits the OpenAPI description.
func (r *rig) control(method, path, body string) gjson.Result {
	GinkgoHelper()
	got := call(method, r.url+server.ControlPrefix+path, body)
	Expect(got.Status/100).To(Equal(2), got.Raw)
	parts := strings.Split(strings.Split(path, "?")[0], "/")
	if len(parts) > 2 {
		parts[2] = "{id}"
	}
	schema := description().Paths.Value(strings.Join(parts, "/")).GetOperation(method).Responses.Status(got.Status).Value.Content["application/json"].Schema
	Expect(schema.Value.VisitJSON(got.Value())).To(Succeed())
	return got.Result
}

// emit makes events and waits until none is pending.
func (r *rig) emit(body string) gjson.Result {
	GinkgoHelper()
	emitted := r.control("POST", "/events", body)
	r.drain()
	return emitted
}

func (r *rig) drain() {
	GinkgoHelper()
	Eventually(func() int64 { return r.control("GET", "/status", "").Get("deliveries.pending").Int() }, time.Minute).Should(BeZero())
}

func (r *rig) health() string {
	return r.control("GET", "/endpoints", "").Get("0.[enabled,failures]").Raw
}

func (r *rig) received() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return append([]string{}, r.bodies...)
}

func (r *rig) pull(query string) answer {
	return call("GET", r.url+"/v1/transactions?"+query, "", "Authorization: Bearer key")
}

var _ = Describe("serve, seen from the receiver on real time", func() {
	DescribeTable("keeps the timetable",
		func(status int, delay time.Duration, want ...int) {
			r := newRig("echonova-v1", realWaits)
			r.status.Store(int64(status))
			r.delay.Store(int64(delay))
			r.control("POST", "/events", "")
			Eventually(r.received, time.Minute).Should(HaveLen(3))
			for i, seconds := range want {
				// The margin is wide, as this checks the schedule and not the machine's speed.
				Expect(r.arrivals[i].Sub(r.arrivals[0]).Seconds()).To(BeNumerically("~", seconds, 2))
			}
		},
		Entry("against 500s", 500, time.Duration(0), 0, 5, 15),
		Entry("against a hang", 200, time.Hour, 0, 15, 35),
	)

	It("fails a 600 ms answer for Octane", func() {
		r := newRig("octane", nil)
		r.delay.Store(int64(600 * time.Millisecond))
		r.emit("")
		Expect(r.control("GET", "/deliveries", "").Get("deliveries.0.[status,attempts.#.outcome]").Raw).To(Equal(`["failed",["timed-out","timed-out","timed-out"]]`))
	})

	DescribeTable("disables on the last failed delivery, and never sends what was emitted meanwhile",
		func(vendor string, limit int) {
			r, almost := newRig(vendor, nil), fmt.Sprintf(`{"count": %d}`, limit-1)
			step := func(status int64, body string) string { r.status.Store(status); r.emit(body); return r.health() }
			Expect(step(500, almost)).To(Equal(fmt.Sprintf("[true,%d]", limit-1)))
			Expect(step(200, "")).To(Equal("[true,0]"))
			Expect(step(500, almost)).To(HavePrefix("[true"))
			Expect(step(500, "")).To(Equal(fmt.Sprintf("[false,%d]", limit)))
			Expect(r.control("GET", "/deliveries", "").Get("notices.#").Int()).To(BeEquivalentTo(1))

			missed := r.emit("").Get("events.0.object").Str
			r.control("POST", "/endpoints/ep_1/enable", "")
			Expect(step(200, "")).To(Equal("[true,0]"))
			Expect(r.received()).NotTo(ContainElement(ContainSubstring(missed)))
		},
		Entry(nil, "echonova-v1", 5),
		Entry(nil, "octane", 50),
	)

	It("moves schedules and the age of failures with the clock", func() {
		r := newRig("octane", func(o *server.Options) {
			o.MaxWait, o.Profile.Waits = 0, o.Profile.Waits[:1]
			o.Profile.Waits[0] *= 720
		})
		r.status.Store(500)
		r.control("POST", "/events", "")
		for attempts := 1; attempts < 3; attempts++ {
			Eventually(func() int64 {
				r.control("POST", "/clock", `{"advance": "1h"}`)
				return r.control("GET", "/deliveries", "").Get("deliveries.0.attempts.#").Int()
			}, time.Minute, 200*time.Millisecond).Should(BeNumerically(">", attempts))
		}
		r.drain()
		Expect(r.health()).To(Equal("[true,1]"))
		r.control("POST", "/clock", `{"advance": "72h"}`)
		Expect(r.health()).To(Equal("[false,1]"))
	})
})

var _ = Describe("the control API", func() {
	It("is described whole", func(ctx context.Context) {
		Expect(description().Validate(ctx)).To(Succeed())
		Expect(server.ControlRouter(newRig("octane", nil).vendor).Walk(func(route *mux.Route, _ *mux.Router, _ []*mux.Route) error {
			path := strings.TrimPrefix(Must(route.GetPathTemplate()), server.ControlPrefix)
			Expect(description().Paths.Value(path).GetOperation(Must(route.GetMethods())[0])).NotTo(BeNil(), path)
			return nil
		})).To(Succeed())
	})

	It("sends a full body byte for byte, and again under its id", func() {
		r, body := newRig("octane", nil), `{"id": "evt_mine",  "type": "card.frozen", "data": {}}`
		Expect(r.emit(body).Get("events.0.[id,type]").Raw).To(Equal(`["evt_mine","card.frozen"]`))
		r.control("POST", "/deliveries/evt_mine/redeliver", "")
		r.drain()
		Expect(r.received()).To(Equal([]string{body, body}))
	})

	It("keeps subscriptions, ids and counters for each endpoint", func() {
		r := newRig("octane", nil)
		r.control("POST", "/endpoints", `{"url": "`+r.receiver+`/second"}`)
		r.emit("")
		Expect(gjson.Get(r.received()[0], "id").Str).NotTo(Equal(gjson.Get(r.received()[1], "id").Str))
		r.control("PATCH", "/endpoints/ep_2", `{"events": ["refund"]}`)
		Expect(r.emit("").Get("deliveries.queued").Int()).To(BeEquivalentTo(1))

		r = newRig("echonova-v1", nil)
		r.status.Store(500)
		r.emit("")
		Expect(r.control("PATCH", "/endpoints/ep_1", "{}").Get("failures").Int()).To(BeZero(), "saving resets EchoNova's counter")
	})

	It("switches faults on", func() {
		r := newRig("octane", nil)
		r.control("PUT", "/faults", `{"duplicates": true, "lost_answers": 1}`)
		r.emit("")
		Expect(r.received()).To(HaveLen(4))
		r.control("PUT", "/faults", `{"reordering": 1}`)
		r.emit(`{"count": 30}`)
		times := gjson.Parse("[" + strings.Join(r.received()[4:], ",") + "]").Get("#.data.transaction.created_at").Array()
		Expect(slices.IsSortedFunc(times, func(a, b gjson.Result) int { return strings.Compare(a.Str, b.Str) })).To(BeFalse())
	})

	It("queues Adyen's webhooks behind a failure", func() {
		r := newRig("adyen", realWaits)
		r.status.Store(500)
		r.control("POST", "/events", "")
		Eventually(func() int64 { return r.control("GET", "/deliveries", "").Get("deliveries.0.attempts.#").Int() }, time.Minute).Should(BeEquivalentTo(1))
		time.Sleep(100 * time.Millisecond)
		r.status.Store(200)
		r.control("POST", "/events", "")
		Consistently(r.received, 300*time.Millisecond).Should(HaveLen(1))
		r.control("POST", "/clock", `{"advance": "9s"}`)
		r.drain()
		Expect(r.received()).To(HaveExactElements(r.bodies[0], r.bodies[0], Not(Equal(r.bodies[0]))))
	})

	It("says what it has dropped", func() {
		r := newRig("octane", nil)
		r.control("PATCH", "/endpoints/ep_1", `{"enabled": false}`)
		r.emit(fmt.Sprintf(`{"count": %d}`, server.MaxObjects+5))
		Expect(r.control("GET", "/status", "").Get("dropped.[log_entries,objects]").Raw).To(Equal("[90005,5]"))
	})

	DescribeTable("refuses",
		func(token string, status int, body string, headers ...string) {
			r := newRig("octane", func(o *server.Options) { o.Token = token })
			Expect(call("POST", r.url+"/_dejahook/events", body, headers...).Status).To(Equal(status))
			Expect(call("GET", r.url+"/_dejahook/status", "", "Authorization: Bearer "+token).Get("events").Raw).To(Equal("0"))
		},
		Entry("a web page", "", 403, "", "Origin: http://page.example"),
		Entry("a web page that hides its origin", "", 403, "", "Sec-Fetch-Site: cross-site"),
		Entry("a name that was made to resolve here", "", 403, "", "Host: page.example"),
		Entry("a wrong token", "right", 401, "", "Authorization: Bearer wrong"),
		Entry("a mistyped key", "", 400, `{"cuont": 3}`),
		Entry("an unknown type", "", 400, `{"type": "nope"}`),
		Entry("too many", "", 400, `{"count": 1000001}`),
		Entry("what is not JSON", "", 400, `{"count": `),
	)
})

var _ = Describe("Octane's pull API", func() {
	It("pages through all that happened, in order, without the voids", func() {
		r := newRig("octane", nil)
		first := r.emit(`{"set": {"amount": 19.99}}`).Get("events.0.object").Str
		r.control("PATCH", "/endpoints/ep_1", `{"enabled": false}`)
		want := r.emit(`{"count": 250}`).Get("events.#.object").Value().([]any)
		r.control("POST", fmt.Sprint("/transactions/", want[0], "/void"), "")
		refund := r.control("POST", "/transactions/"+first+"/refund", `{"amount": "5"}`).Get("events.0.object").Str

		var got []any
		page := r.pull("from=2020-01-01&limit=100")
		Expect(page.Get("data.0.fees").Raw).To(Equal(gjson.Get(r.received()[0], "data.transaction.fees").Raw))
		for ; ; page = r.pull("cursor=" + page.Get("next_cursor").Str) {
			if got = append(got, page.Get("data.#.id").Value().([]any)...); page.Get("next_cursor").Raw == "null" {
				break
			}
		}
		Expect(got).To(Equal(slices.Concat([]any{first}, want[1:], []any{refund})))
		Expect(page.Get("data.@reverse.0.[correction_reference_id,fees.total_amount]").Raw).To(Equal(`["` + first + `","-5.000000"]`))
		Expect(r.pull("to=2020-01-01T00:00:00+01:00").Get("data").Raw).To(Equal("[]"))
		Expect(r.pull("from=yesterday").Status).To(Equal(400))
	})

	It("limits the rate, the callers and the time of access", func() {
		r := newRig("octane", func(o *server.Options) { o.APIKey = "key" })
		Expect(call("GET", r.url+"/v1/transactions", "", "Authorization: Bearer other").Status).To(Equal(401))
		r.control("PATCH", "/access", `{"rate": 1}`)
		Eventually(func() string { return r.pull("").Header.Get("Retry-After") }, time.Minute).Should(Equal("1"))
		r.control("PATCH", "/access", `{"rate": 0, "allow": ["127.0.0.2/32"]}`)
		Expect(r.pull("").Get("code").Str).To(Equal("IP_NOT_ALLOWED"))
		expires := r.control("PATCH", "/access", `{"allow": []}`).Get("expires_at").Str
		Expect(r.pull("").Header.Get("X-Access-Expires-At")).To(Equal(expires))

		r.control("POST", "/clock", `{"advance": "367d"}`)
		expired := r.pull("")
		Expect([]any{expired.Status, expired.Get("code").Str, expired.Get("request_id").Exists()}).To(Equal([]any{403, "NO_ACTIVE_CHARGING_PROFILE", true}))
		r.emit("")
		Expect(r.received()).To(BeEmpty())
	})

	It("lets image URLs expire after 1 hour by pull and 24 by webhook", func() {
		r := newRig("octane", nil)
		r.emit("")
		pushed, pulled := gjson.Get(r.received()[0], "data.transaction.images.0").Str, r.pull("").Get("data.0.images.0").Str
		after := func(advance string) []int {
			r.control("POST", "/clock", `{"advance": "`+advance+`"}`)
			return []int{call("GET", pushed, "").Status, call("GET", pulled, "").Status}
		}
		Expect([][]int{after("55m"), after("10m"), after("23h")}).To(Equal([][]int{{200, 200}, {200, 403}, {403, 403}}))
	})
})
