package words

// isStopWord reports whether a folded word is grammar: an article, pronoun,
// auxiliary, conjunction or common preposition. Switches need no start-up work.
func isStopWord(word string) bool {
	switch word {
	case "an", "the", "this", "that", "these", "those", "some", "any", "each", "both", "such", "other", "another",
		"me", "my", "mine", "we", "us", "our", "ours", "you", "your", "yours", "he", "him", "his", "she", "her",
		"it", "its", "they", "them", "their", "theirs", "itself", "myself", "yourself", "themselves",
		"what", "which", "who", "whom", "whose", "when", "where", "why", "how", "whether", "whenever", "whatever",
		"am", "is", "are", "was", "were", "be", "been", "being", "have", "has", "had", "having",
		"do", "does", "did", "doing", "will", "would", "shall", "should", "can", "cannot", "could", "may", "might",
		"must",
		"dont", "doesnt", "didnt", "isnt", "cant", "wont", "im", "ive", "thats", "whats",
		"and", "or", "but", "nor", "if", "then", "else", "than", "so", "as", "because", "while", "though", "although",
		"of", "at", "by", "for", "with", "about", "into", "onto", "to", "from", "in", "on", "via", "per", "upon",
		"not", "no", "there", "here", "too", "very", "just", "also", "etc", "eg", "ie", "vs":
		return true
	case "во", "на", "со", "ко", "по", "за", "из", "от", "до", "об", "обо", "для", "при", "про", "над", "под", "через",
		"но", "да", "или", "либо", "если", "то", "что", "чтобы", "чтоб", "как", "так", "также", "тоже", "потому",
		"поэтому",
		"не", "ни", "нет", "же", "ли", "бы", "вот", "ну", "уже", "еще", "даже", "ведь", "лишь", "очень",
		"ты", "он", "она", "оно", "мы", "вы", "они", "меня", "мне", "мной", "тебя", "тебе", "нас", "нам", "нами",
		"вас", "вам",
		"его", "него", "ему", "нему", "ее", "нее", "ей", "ней", "их", "них", "им", "ним", "ими", "ними", "нем", "себя",
		"себе",
		"мой", "моя", "мое", "мои", "наш", "наша", "наше", "наши", "нашей", "нашего", "нашем", "наших", "ваш",
		"свой", "своя", "свое", "свои", "свою", "своей", "своего", "своих",
		"это", "этот", "эта", "эти", "эту", "этого", "этой", "этом", "этому", "этим", "этих",
		"тот", "та", "те", "ту", "того", "той", "том", "тому", "тем", "тех", "такой", "такая", "такое", "такие",
		"кто", "кого", "чего", "чем", "чему", "где", "куда", "откуда", "когда", "почему", "зачем", "там", "тут",
		"здесь", "тогда",
		"какой", "какая", "какое", "какие", "какую", "каких", "каком", "каким",
		"который", "которая", "которое", "которые", "которого", "которой", "котором", "которую", "которых",
		"быть", "был", "была", "было", "были", "будет", "будут", "есть":
		return true
	case "το", "τα", "τη", "την", "τησ", "του", "των", "τον", "τουσ", "τισ", "οι", "και", "να", "θα", "με", "σε",
		"για", "απο",
		"στο", "στη", "στην", "στον", "στα", "που", "πωσ", "τι", "δεν", "μην", "ειναι", "ενα", "μια", "αυτο":
		return true
	case "니다", "세요", "에서", "으로", "하는":
		return true
	}
	return isListedStopWord(word)
}
