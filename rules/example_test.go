package rules_test

import (
	"fmt"
	"log"

	"gitmem/rules"
)

func Example() {
	set := rules.Compile(rules.File{Name: "gitmem.rules", Data: []byte(`
rule "generated code" {
  on edit "gen/**" except "gen/README.md"
  deny "Edit the schema and run make generate."
}`)})
	for _, path := range []string{"gen/api.go", "gen/README.md", "main.go"} {
		for _, firing := range set.Match(rules.About(rules.Edit, path)) {
			fmt.Printf("%s: %s: %s\n", path, firing.Action, firing.Text)
		}
	}
	// Output: gen/api.go: deny: Edit the schema and run make generate.
}

func ExampleSet_Match_command() {
	set := rules.Compile(rules.File{Data: []byte(`rule "no force push" { on command "git push --force" deny "Use --force-with-lease." }`)})
	for _, command := range []string{"git -C api push -f", "git commit -m 'Ban git push --force'"} {
		fmt.Println(len(set.Match(rules.About(rules.Command, command))) > 0, command)
	}
	// Output:
	// true git -C api push -f
	// false git commit -m 'Ban git push --force'
}

// A mistake spoils only its own statement.
func ExampleCompile() {
	set := rules.Compile(rules.File{Name: "gitmem.rules", Data: []byte("set recall.limt = 3\nset core.max_lines = 100\n")})
	for _, problem := range set.Problems {
		fmt.Println(problem)
	}
	fmt.Println(set.Settings.Core.MaxLines)
	// Output:
	// gitmem.rules:1:5: unknown setting "recall.limt"; did you mean "recall.limit"?
	// 100
}

func ExampleFormat() {
	formatted, problems := rules.Format(rules.File{Data: []byte(`rule "deploys" { on prompt 'deploy' show lesson "deploy-steps" }`)})
	if len(problems) > 0 {
		log.Fatal(problems)
	}
	fmt.Print(string(formatted))
	// Output:
	// rule "deploys" {
	//   on prompt "deploy"
	//   show lesson "deploy-steps"
	// }
}

func ExampleSet_Closes() {
	set := rules.Compile()
	fmt.Println(set.Closes("Thanks, close session"))
	fmt.Println(set.Closes("Don't close session yet"))
	// Output:
	// true
	// false
}

// A program that starts often loads the compiled form instead of parsing again.
func ExampleSet_MarshalBinary() {
	compiled := rules.Compile(rules.File{Data: []byte(`rule "deploys" { on prompt "deploy" show "Tag the release first." }`)})
	cached, err := compiled.MarshalBinary()
	if err != nil {
		log.Fatal(err)
	}

	var set rules.Set
	if err := set.UnmarshalBinary(cached); err != nil {
		log.Fatal(err)
	}
	fmt.Println(set.Match(rules.About(rules.Prompt, "Please deploy it"))[0].Text)
	// Output: Tag the release first.
}
