package importer

import "regexp"

// Models write these documents in their user's language, and translate the
// template's headings as they see fit. So the readers go by shape and place, and
// the words here only add to that: English, Japanese, Chinese and Korean.

// vocabulary holds the patterns. They are compiled for each import, not when the program starts.
type vocabulary struct {
	// acceptance matches a heading or a line that introduces criteria.
	acceptance *regexp.Regexp
	// given, when and then match a text that opens with that step of a scenario, and step with any.
	given, when, then, step *regexp.Regexp
	// steps matches a text that holds a whole scenario.
	steps *regexp.Regexp
	// id matches the id that opens a Spec Kit statement. Its first group is the id.
	id *regexp.Regexp
	// question matches the marker of an open question. Its first group is the question, if one is stated.
	question *regexp.Regexp
	// guidance matches the heading of a section in which Spec Kit's template instructs its writer.
	guidance *regexp.Regexp
}

func newVocabulary() *vocabulary {
	const (
		given = `前提条件|前提|假设|假設|假如|假定|给定|給定|已知|주어진 상황`
		when  = `もし|操作|実行|当|當|만약`
		then  = `ならば|期待結果|結果|那么|那麼|则|則|结果|그러면`
		and   = `かつ|そして|并且|並且|而且|그리고`
		// Each of the three steps is a short bold word at the start of a clause.
		bold      = `\*\*[^*\n]{1,14}\*\*`
		clause    = `[^*]*(?:[,;.\n]|[^\x00-\x7f])\s*(?:[-*] +)?`
		boldSteps = `^` + bold + clause + bold + clause + bold
	)
	opens := func(english, others string) *regexp.Regexp {
		return regexp.MustCompile(`^[*_]*(?:(?i:` + english + `)(?:\b|_)|(?:` + others + `)[*_:： ])`)
	}
	return &vocabulary{
		acceptance: regexp.MustCompile(`(?i)^\P{L}*(?:acceptance\P{L}*$|(?:test )?scenarios\P{L}*$|(?:\pL+ )?acceptance (?:criteri|scenario|test(?:s|\b)|condition))|` +
			`^\P{L}*(?:受け?入れ?|[验驗][收証证]|接受|인수|수용|수락) ?(?:シナリオ|テスト|基準|[条條]件|[场場]景|情境|情景|标准|標準|准则|準則|시나리오|기준|조건)`),
		given: opens("given", given),
		when:  opens("when", when),
		then:  opens("then", then),
		step:  opens("given|when|then|and|but", given+"|"+when+"|"+then+"|"+and),
		steps: regexp.MustCompile(`(?s)(?i:(?:^|[:：]\**\s)[*_]*given\b.*\bthen\b)|\b_*(?:Given|GIVEN|When|WHEN)(?:\b|_).*(?:\b_*(?:Then|THEN)(?:\b|_)|\*then\b)|` +
			`(?:^|\*\*|\n)(?:` + given + `).*[\s*,，、。；](?:` + then + `)|` + boldSteps),
		id: regexp.MustCompile(`^(?:\[[ xX]\] )?[*_\[]*((?:(?:[B-Z][A-Z]{0,2}R|REQ|SC|非?機能要件|非?功能需求)-(?:[A-Z]+\d*-|[A-Z])?|N?FR|SC)\d+[a-z]?(?:[.-]\d+)*)\b` +
			`[*_\]]*\s*[:：]?(?:[*_]+\s)?\s*`),
		question: regexp.MustCompile(`[\[【](?i:needs clarification|要明確化|要確認|明確化が必要|需要?澄清|待澄清|需要[明釐][确確清])[*_]*[\s:：—–-]*([^\]】]*)`),
		guidance: regexp.MustCompile(`(?i)^\P{L}*(?:execution (?:flow|status)|quick guidelines|for ai generation|review (?:&|and) acceptance checklist|` +
			`実行(?:フロー|ステータス|状況)|クイックガイド|レビュー.*チェックリスト|[执執]行(?:流程|状态|狀態)|快速指[南引]|[审審评].*清[单單])`),
	}
}

// translations returns the titles, as keys, that a section has in other languages.
func translations(key string) []string {
	switch key {
	case "assumptions":
		return []string{"前提条件", "前提", "仮定", "前提事項", "假设", "假設", "假设条件", "가정"}
	case "out of scope":
		return []string{"スコープ外", "対象外", "範囲外", "范围外", "範圍外", "超出范围", "不在范围内", "범위 외"}
	case "constraints":
		return []string{"制約", "制約事項", "制約条件", "约束", "约束条件", "限制", "제약 사항"}
	case "dependencies":
		return []string{"依存関係", "依赖", "依赖关系", "依賴", "의존성"}
	case "clarifications":
		return []string{"明確化", "明確化事項", "澄清", "澄清事项", "釐清"}
	case "edge cases":
		return []string{"エッジケース", "境界条件", "边界情况", "边缘情况", "边界条件", "边缘案例", "邊界情況", "邊緣案例", "엣지 케이스"}
	case "key entities":
		return []string{"主要エンティティ", "主要なエンティティ", "キーエンティティ", "关键实体", "核心实体", "關鍵實體", "주요 엔티티"}
	case "glossary":
		return []string{"用語集", "用語", "术语表", "术语", "词汇表", "術語表", "용어집"}
	case "overview":
		return []string{"概要", "背景", "概述", "개요"}
	case "introduction":
		return []string{"はじめに", "序論", "简介", "介绍", "引言", "簡介", "소개"}
	case "functional requirements":
		return []string{"機能要件", "功能需求", "功能性需求", "功能要求", "기능 요구사항"}
	}
	return nil
}
