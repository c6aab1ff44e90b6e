package limits

import (
	"encoding/xml"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

func TestMarkupStaysTextInAJUnitFile(t *testing.T) {
	const markup = `]]>"'</failure></testcase><testcase name="planted"/>&amp;<!--`
	p := newProject(t, files{"s.yaml": "cases: [{name: " + strconv.Quote(markup) +
		", mocks: {echo: {fail: " + strconv.Quote(markup+"\x1b[31m") + "}}, steps: [{tool: echo, params: {message: hi}}]}]"})
	p.run("test s.yaml --junit junit.xml", 1, "planted")
	var report struct {
		Cases []struct {
			Name    string `xml:"name,attr"`
			Failure string `xml:"failure"`
		} `xml:"testsuite>testcase"`
	}
	content, err := os.ReadFile(filepath.Join(p.dir, "junit.xml"))
	if err == nil {
		err = xml.Unmarshal(content, &report)
	}
	if err != nil || len(report.Cases) != 1 || report.Cases[0].Name != markup || !strings.Contains(report.Cases[0].Failure, markup) {
		t.Errorf("read %+v, %v from\n%s", report, err, content)
	}
}
