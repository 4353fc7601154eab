package incident_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/dejahook/dejahook/internal/testkit"
	"github.com/dejahook/dejahook/scenarios"
	"github.com/dejahook/dejahook/scenarios/incident"
	"github.com/dejahook/dejahook/simulator"
)

func read(log string, o incident.Options) (*incident.Incident, error) {
	return incident.Read(incident.Entries(strings.NewReader(log), incident.DefaultFields), o)
}

// draw returns the first round of a log, by way of the file that it would be saved as.
func draw(log string, o incident.Options) scenarios.Round {
	GinkgoHelper()
	saved := Must(Must(Must(read(log, o)).Scenarios())[0].YAML())
	Expect(string(saved)).NotTo(ContainSubstring("hush"))
	return Must(Must(scenarios.Parse("saved.yaml", saved)).Plan(scenarios.Stage{Profile: o.Profile}, 1)).Draw(0)
}

var _ = Describe("a log", func() {
	const body = `{"jobId": "job_12345678",  "apiKeyId":"k1", "durationSeconds": 2.50, "text": "{{object}} k1", "audioUrl": "/job_12345678.wav"}`
	var options incident.Options
	BeforeEach(func() { options = incident.Options{Profile: Must(simulator.Load("echonova-v1"))} })

	quoted, cell := string(Must(json.Marshal(body))), `"`+strings.ReplaceAll(body, `"`, `""`)+`"`
	each := func(format, separator string, times ...string) string {
		entries := make([]string, len(times))
		for i, at := range times {
			entries[i] = strings.Replace(format, "TIME", at, 1)
		}
		return strings.Join(entries, separator)
	}
	unix := []string{"1800000000", "1800000000.02", "1800000005000"}
	dates := []string{"2027-01-15T08:00:00Z", "2027-01-15 09:00:00.020 +01:00", "2027-01-15 08:00:05"}
	line := `{"time": TIME, "headers": {"x-webhook-EVENT": "job.completed", "Cookie": "hush"}, "body": ` + quoted + `}`

	DescribeTable("gives one scenario, however it was exported",
		func(log string) {
			Expect(Must(read(log, options)).Summary).To(Equal(incident.Summary{Deliveries: 3, Events: 1, Duplicates: 2, Overlaps: 1, Suspects: []string{"job_12345678"}}))
			round := draw(log, options)
			Expect(round.Actions).To(HaveExactElements(
				And(HaveField("Together", true), HaveField("Send", HaveLen(2))), HaveField("Wait", "1.05s"), HaveField("Send", HaveLen(1))))
			e := round.Events[0]
			Expect(e.Amount.String()).To(Equal("2.5"))
			Expect(string(e.Body())).To(Equal(strings.NewReplacer("job_12345678", e.Object, `:"k1"`, `:"`+e.Account+`"`).Replace(body)))
			Expect(e.Object).NotTo(Equal("job_12345678"))
		},
		Entry("JSON Lines", each(line, "\n", unix...)),
		Entry("with a BOM, CRLF, blank lines and the newest first", "\ufeff\r\n"+each(line, "\r\n\r\n", unix[2], unix[1], unix[0])),
		Entry("an array with bodies as objects", "[\n"+each(`{"Time": "TIME", "headers": {"X-Webhook-Event": ["job.completed"]}, "body": `+body+`}`, ",\n", dates...)+"]"),
		Entry("HAR", `{"log": {"version": "1.2", "entries": [{"request": {"method": "GET"}}, `+each(`{"startedDateTime": "TIME", "time": 50, "response": {"status": 200},
			"request": {"method": "POST", "headers": [{"name": "x-webhook-event", "value": "job.completed"}], "postData": {"text": `+quoted+`}}}`, ",", dates...)+"]}}"),
		Entry("with bare carriage returns", each(line, "\r", unix...)),
		Entry("CSV", "time,headers,body\n"+each(`TIME,"{""X-Webhook-Event"": ""job.completed""}",`+cell, "\n", unix...)),
		Entry("CSV with a title, semicolons and a header as a column", "Export, \"all\"\r\n\r\nTime;X-Webhook-Event;Body\r\n;;\r\n"+each("TIME;job.completed;"+cell, "\r\n", dates...)),
	)

	DescribeTable("has its bad line named",
		func(log, want string) { Expect(read(log, options)).Error().To(MatchError(MatchRegexp(want))) },
		Entry(nil, each(line, "\n\n", "1800000000", "oops"), "^3: not valid JSON"),
		Entry(nil, "[\n"+each(line, ",\n", "1800000000", `"01/02/2027"`)+"]", "^3: .*not a time"),
		Entry(nil, "[\n"+each(line, ",\n", "1800000000"), "^2: not valid JSON"),
		Entry(nil, `{"time": 1800000000, "payload": {}}`, "^1: .*--field body="),
		Entry(nil, "time,body\n1800000000,"+cell, "^2: it has no type"),
	)

	It("keeps its ids if asked, and can be narrowed to one object", func() {
		log := each(line, "\n", unix...) + "\n" + strings.ReplaceAll(each(line, "", "1800000009"), "job_12345678", "other")
		options.KeepIDs, options.Object = true, "job_12345678"
		Expect(draw(log, options).Events).To(HaveExactElements(WithTransform(func(e *simulator.Event) string { return string(e.Body()) }, Equal(body))))
	})

	It("reads back what every vendor sends", func() {
		for _, name := range simulator.Names() {
			p := Must(simulator.Load(name))
			secret, _ := p.Signature.NewSecret()
			sender := Must(simulator.NewSender(p, simulator.Target{URLs: []string{"http://127.0.0.1/"}, Secret: secret}))
			for _, entry := range p.Events {
				if entry.Key == p.Roles.Handshake {
					continue
				}
				sent := Must(p.Compose(simulator.Order{Type: entry.Key})).New(time.Now())
				request, header := sender.Sign(simulator.Message{Event: sent}), http.Header{}
				for _, h := range request.Headers {
					header.Set(h.Name, h.Value)
				}
				log := fmt.Sprintf(`{"time": 1800000000, "headers": %s, "body": %s}`, Must(json.Marshal(header)), Must(json.Marshal(string(request.Body))))
				again := draw(log, incident.Options{Profile: p}).Events[0]
				Expect([]string{again.Kind.Name, again.Amount.String()}).To(Equal([]string{entry.Key, sent.Amount.String()}), name)
				Expect(string(again.Body())).To(And(ContainSubstring(again.Object), Not(ContainSubstring(sent.Object))), name)
			}
		}
	})
})
