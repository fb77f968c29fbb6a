// Package cost estimates the monthly AWS bill of a deployment.
package cost

import (
	"fmt"
	"time"
)

// The defaults of template.yaml.
const (
	functions = 3
	jobMB     = 256
	runnerMB  = 2048
)

// The tests hold the functions to these counts. A refresh's include those of the index.
const (
	WriteUnitsPerTick    = 2
	WriteUnitsPerRefresh = 6
	ownMetrics           = 11
)

// These are rounded from the benchmark's hour of 1,000 secrets.
const (
	readUnitsPerTick, readUnitsPerRefresh = 2, 5
	tickSeconds, tickCPUSeconds           = 0.5, 0.012
	refreshSeconds, refreshCPUSeconds     = 0.04, 0.005
	syncMetrics                           = 10
)

// These depend on the modules, so they are assumed.
const (
	planSeconds       = 60
	writeUnitsPerPlan = 30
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
	bill.add("Scheduled invocations", functions*Times(time.Minute), PerInvocation+GBSeconds(tickSeconds, tickCPUSeconds, jobMB)*PerGBSecond+
		float64(usage.Clusters)*(WriteUnitsPerTick*PerWriteUnit+readUnitsPerTick*PerReadUnit))
	bill.add("Refreshes and store checks", usage.Refreshes,
		GBSeconds(refreshSeconds, refreshCPUSeconds, jobMB)*PerGBSecond+WriteUnitsPerRefresh*PerWriteUnit+readUnitsPerRefresh*PerReadUnit)
	bill.add("Secrets Manager reads", usage.SecretReads, PerSecretsCall)
	bill.add("Terraform plans", usage.Plans, 2*PerInvocation+GBSeconds(planSeconds, 0, runnerMB)*PerGBSecond+writeUnitsPerPlan*PerWriteUnit)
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
		fmt.Sprintf("Three functions of %d MB that do not linger. Lingering adds $%.2f or more for each.", jobMB, Lingering(jobMB)),
		"Ticks and refreshes take as long as in lull's benchmark, and a plan 60 s at 2 GB.",
		fmt.Sprintf("DynamoDB write units: %d a tick and cluster, %d a refresh, %d a plan. Long names add 2 to a refresh.",
			WriteUnitsPerTick, WriteUnitsPerRefresh, writeUnitsPerPlan),
		"Each secret read is billed, batched or not. An unseen store is Secrets Manager.",
		"Left out: alarms, the dashboard, logs, S3, CodeBuild, and NAT (about $37) for a private cluster.",
	}
}
