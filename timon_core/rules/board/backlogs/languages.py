"""Jira's and spreadsheets' words in other languages.

Each text goes through French, German, Spanish, Portuguese, Italian, Dutch, Polish, Russian,
Japanese, Chinese and Korean. Words are written as `items.letters` gives them.
"""

ISSUE_KEYS = (
    "clédeticket cléduticket clédelademande clédedemande vorgangsschlüssel clavedeincidencia "
    "clavedelaincidencia chavedaitem chavedoitem chavedapendência chavedoproblema chaveticket "
    "chiavedelticket issuesleutel kluczzgłoszenia ключзадачи ключпроблемы ключзапроса 課題キー "
    "问题关键字 事务密钥 이슈키"
)
_ISSUE_IDS = (
    "iddeticket idduticket iddelademande vorgangsid iddelaincidencia iddeincidencia iddaitem "
    "iddoitem iddapendência idticket idzgłoszenia идентификаторзадачи идентификаторпроблемы "
    "課題id 问题id 事务id 이슈id"
)
HEADERS = {
    "title": "résumé titre zusammenfassung titel resumen título resumo riepilogo titolo "
    "samenvatting podsumowanie tytuł тема название 要約 件名 概要 摘要 标题 요약 제목",
    "id": f"{ISSUE_KEYS} clé schlüssel clave chave chiave sleutel klucz ключ キー 关键字 키",
    "number": _ISSUE_IDS,
    "description": "beschreibung descripción descrição descrizione beschrijving omschrijving opis "
    "описание 説明 描述 설명",
    "status": "état etat statut estado situação stato статус ステータス 状态 상태",
    "category": "catégoriedétat statuskategorie categoríadeestado categoriadostatus "
    "categoriadestatus categoriastato statuscategorie kategoriastatusu категориястатуса "
    "ステータスカテゴリ 状态类别 상태범주",
    "done": "résolution lösung resolución resolução risoluzione oplossing rozwiązanie решение "
    "解決状況 解决结果 해결책",
    "priority": "priorité priorität prioridad prioridade priorità prioriteit priorytet приоритет "
    "優先度 优先级 우선순위",
    "depends-on": "dépendde dépendances abhängigvon abhängigkeiten dependede dependencias "
    "dependências dipendeda afhankelijkvan zależyod зависитот",
    "parent": "idparent übergeordnet übergeordnetervorgang principal pai genitore bovenliggend "
    "nadrzędne родитель 親 父级 상위항목",
}
# What tells the two ends of a link apart, in a header such as `Lien de ticket entrant (Blocks)`.
LINK_ENDS = {
    "depends-on": "entrant|eingehend|entrada|interno|ingresso|inkomend|przychodz|входящ|内向",
    "blocks": "sortant|ausgehend|salida|saliente|saída|externo|uscita|uitgaand|wychodz|"
    "исходящ|外向",
}
STATES = {
    "open": "àfaire ouvert ouverte encours rouvert nouveau zuerledigen aufgaben offen inarbeit neu "
    "porhacer tareasporhacer abierta abierto encurso enprogreso pendiente afazer tarefaspendentes "
    "aberto emandamento dacompletare dafare aperto incorso tedoen actief dozrobienia otwarte "
    "wtoku квыполнению сделать открыт вработе 未着手 オープン 進行中 待办 开放 处理中 正在进行 "
    "해야할일 할일 진행중",
    "held": "bloqué enattente suspendu reporté brouillon blockiert zurückgestellt wartend entwurf "
    "bloqueado bloqueada enespera borrador emespera rascunho bloccato inattesa geblokkeerd "
    "zablokowane wstrzymane заблокировано отложено 保留 挂起 보류",
    "done": "terminé terminée fini fait fermé fermée résolu résolue fertig erledigt "
    "geschlossen gelöst hecho listo finalizada finalizado cerrada cerrado resuelta resuelto "
    "concluído concluída itensconcluídos feito fechado fechada resolvido completato completata "
    "fatto chiuso chiusa risolto gereed klaar gesloten opgelost gotowe zamknięte rozwiązane "
    "готово выполнено закрыт закрыто решено 完了 クローズ 解決済み 完成 已完成 已关闭 已解决 "
    "완료 종료 해결됨",
}
CANCELLED = (
    "annulé annulée rejeté abgebrochen abgelehnt cancelado cancelada rechazado annullato "
    "geannuleerd anulowane отменено отменен キャンセル 已取消 취소"
)
PRIORITIES = {
    5: "laplushaute laplusélevée bloquant critique höchste sehrhoch kritisch másalta muyalta "
    "crítica urgente maisalta altíssima massima hoogste najwyższy наивысший критический 最高 "
    "가장높음",
    4: "haute élevée majeur hoch alta alto hoog wysoki высокий 高 높음",
    3: "moyenne moyen mittel media medio média médio gemiddeld średni средний 中 보통",
    2: "basse faible mineur niedrig baja bajo baixa baixo bassa laag niski низкий 低 낮음",
    1: "laplusbasse laplusfaible niedrigste sehrniedrig másbaja muybaja maisbaixa minima laagste "
    "najniższy самыйнизкий 最低 가장낮음",
}
