"""Why a pair scored as it did, and what a model's experts and records say."""
