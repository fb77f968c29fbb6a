// Package cost estimates the monthly AWS bill of a deployment.
package cost

import "time"

// The defaults of template.yaml.
const (
	functions = 3
	jobGB     = 0.25
	runnerGB  = 2
)

// The tests hold the functions to these counts.
const (
	tableCallsPerTick    = 6
	tableCallsPerRefresh = 5
	ownMetrics           = 11
)

// These depend on the clusters, the providers and the modules, so they are assumed.
const (
	tickSeconds       = 1
	refreshSeconds    = 0.1
	planSeconds       = 60
	tableCallsPerPlan = 30
	syncMetrics       = 12
)

// Usage is a month's work.
type Usage struct {
	Clusters int `json:"clusters"`
	// Refreshes counts those of ExternalSecrets, and the validations of stores.
	Refreshes int `json:"refreshes"`
	// SecretReads counts the secrets that are read from Secrets Manager.
	SecretReads int `json:"secretReads"`
	Plans       int `json:"plans"`
}

// Item is one line of a Bill.
type Item struct {
	Name    string  `json:"name"`
	Count   int     `json:"count"`
	Dollars float64 `json:"dollars"`
}

// Bill is an estimate for one month.
type Bill struct {
	Items       []Item   `json:"items"`
	Dollars     float64  `json:"dollars"`
	Assumptions []string `json:"assumptions"`
}

// Times is how often something with that interval happens in a month. Zero means never.
func Times(interval time.Duration) int {
	if interval <= 0 {
		return 0
	}
	return int(Month / max(interval, time.Second))
}

// Estimate prices a month's work, leaving out the items of which there is none.
func Estimate(usage Usage) Bill {
	metrics := ownMetrics
	if usage.Refreshes > 0 {
		metrics += syncMetrics
	}
	bill := Bill{Assumptions: assumptions()}
	bill.add("Scheduled invocations", functions*Times(time.Minute),
		PerInvocation+tickSeconds*jobGB*PerGBSecond+float64(usage.Clusters)*tableCallsPerTick*PerWriteUnit)
	bill.add("Refreshes and store checks", usage.Refreshes, refreshSeconds*jobGB*PerGBSecond+tableCallsPerRefresh*PerWriteUnit)
	bill.add("Secrets Manager reads", usage.SecretReads, PerSecretsCall)
	bill.add("Terraform plans", usage.Plans, 2*PerInvocation+planSeconds*runnerGB*PerGBSecond+tableCallsPerPlan*PerWriteUnit)
	bill.add("CloudWatch metrics", metrics, PerMetric)
	return bill
}

func (b *Bill) add(name string, count int, each float64) {
	if count > 0 {
		item := Item{Name: name, Count: count, Dollars: float64(count) * each}
		b.Items, b.Dollars = append(b.Items, item), b.Dollars+item.Dollars
	}
}

func assumptions() []string {
	return []string{
		"30 days at list prices in us-east-1, with no free tier and no edits.",
		"Three functions of 256 MB that do not linger. Lingering adds $8.64 for each.",
		"A tick takes 1 s, a refresh 0.1 s, and a plan 60 s at 2 GB.",
		"DynamoDB calls, priced as writes: 6 a tick and cluster, 5 a refresh, 30 a plan.",
		"Each secret read is billed, batched or not. An unseen store is Secrets Manager.",
		"Left out: alarms, logs, S3, CodeBuild, and NAT (about $33) for a private cluster.",
	}
}
