package embed

import (
	"context"
	"slices"
)

// Cosines mean little across models: unrelated texts score 0.05 with one and
// 0.75 with another. So each model is measured once on the texts below, and its
// vectors of them are kept under calibrationKey, the queries' first.
const calibrationKey = "calibration"

// calibrationTexts returns requests, and as many lessons that answer none of them.
func calibrationTexts() (queries, passages []string) {
	queries = []string{
		"change the column type in last week's schema file",
		"the checkout test fails now and then",
		"users keep getting signed out",
		"the page looks broken on my phone",
		"why is the report so slow to load?",
	}
	passages = []string{
		"Send an idempotency key with every payment, since a retry must not charge again.",
		"Releases go out from the main branch, after they have been tagged.",
		"Install dependencies with pnpm, and commit the lockfile.",
		"Write log messages in lower case, without a full stop.",
		"The translations are generated, so edit the source strings instead.",
	}
	return queries, passages
}

// calibrate starts the cache afresh with the model's vectors of those texts.
func (x *index) calibrate(ctx context.Context, c *cache) error {
	queries, passages := calibrationTexts()
	asked, err := x.model.embed(ctx, queries, aQuery)
	if err != nil {
		return err
	}
	answered, err := x.model.embed(ctx, passages, aPassage)
	if err != nil {
		return err
	}
	c.dimension = len(asked[0])
	c.records = nil
	if err := c.rewrite(); err != nil {
		return err
	}
	return c.add(entry{calibrationKey, slices.Concat(asked, answered)})
}

// madeCache tells when another model answers to the same name, as llama.cpp's always does.
func (x *index) madeCache(ctx context.Context, c *cache) (bool, error) {
	const sameModel = 0.98
	kept := c.calibration()
	if len(kept) == 0 {
		return false, nil
	}
	queries, _ := calibrationTexts()
	probe, err := x.model.embed(ctx, queries[:1], aQuery)
	if err != nil || len(probe[0]) != c.dimension {
		return false, err
	}
	return dot(probe[0], kept[0]) >= sameModel || dot(probe[0], probe[0]) == 0, nil
}

// unrelatedCosine returns the model's median cosine between the calibration texts.
func (c *cache) unrelatedCosine() float64 {
	vectors := c.calibration()
	var cosines []float64
	for _, query := range vectors[:len(vectors)/2] {
		for _, passage := range vectors[len(vectors)/2:] {
			cosines = append(cosines, dot(query, passage))
		}
	}
	slices.Sort(cosines)
	// A model to which these texts are all the same was made for other ones.
	const alike = 0.95
	if len(cosines) == 0 || cosines[len(cosines)/2] > alike {
		return 0
	}
	return cosines[len(cosines)/2]
}
