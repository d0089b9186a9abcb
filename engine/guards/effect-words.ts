// Words that name an effect, or the absence of one, in English, German, French, Spanish, Portuguese, Italian, Dutch,
// Polish, Swedish, Turkish, Russian, Japanese, Chinese and Korean. Lower case, and with no accents on Latin letters.
import type { Risk } from '../skill/contract.js';

export interface Vocabulary {
  /** Orders to the site. Many are nouns too, so they count only at the start of a name, or after "and". */
  leading: string;
  /** Words and phrases that mean the same wherever they stand. */
  anywhere: string;
  /** For scripts that put no spaces between words. */
  unspaced: string;
}

export const EFFECT_WORDS: Record<Exclude<Risk, 'write'>, Vocabulary> = {
  delete: {
    leading:
      'remove|trash|discard|revoke|terminate|wipe|drop (?:table|database)|retirer|quitar|remover|rimuovi|ta bort',
    anywhere:
      'delete|erase|destroy|purge|deactivate|unsubscribe|(?:move to|empty) (?:the )?(?:trash|bin)|' +
      '(?:cancel|close) (?:\\S+ )?(?:order|subscription|booking|reservation|account|membership|plan|appointment)|' +
      'loschen|entfernen|kundigen|stornieren|supprimer|resilier|eliminar|borrar|excluir|apagar|elimina|' +
      'verwijder(?:en)?|usun|radera|sil|удалить',
    unspaced: '削除|解約|退会|删除|刪除|삭제',
  },
  pay: {
    leading: 'pay|charge|donate|transfer|withdraw|refund|tip|paga|betaal|оплата',
    anywhere:
      'pay now|(?:make|submit|confirm|complete|send|authori[sz]e|issue) (?:\\S+ )?(?:payment|transfer|refund|money)|' +
      'bezahlen|zahlen|uberweisen|spenden|payer|pagar|transferir|donar|pagare|betalen|zaplac|betala|ode|' +
      'оплатить|перевести',
    unspaced: '支払う|決済する|送金|支付|付款|转账|결제하기|송금',
  },
  order: {
    leading: 'order|reorder|buy|purchase|book|reserve|subscribe|bid|ordina|prenota|bestel|koop|kop',
    anywhere:
      'buy now|order now|book now|' +
      '(?:place|submit|confirm|complete|finish|send) (?:\\S+ )?(?:order|purchase|booking|reservation|checkout|bid)|' +
      'bestellen|kaufen|buchen|reservieren|abonnieren|bestellung (?:abschicken|abschließen|aufgeben)|' +
      'commander|acheter|reserver|(?:passer|valider|confirmer) (?:\\S+ )?commande|comprar|reservar|encomendar|' +
      '(?:realizar|confirmar|finalizar|hacer|fazer) (?:\\S+ )?(?:pedido|compra)|acquista|compra ora|conferma ordine|' +
      'kopen|boeken|bestelling plaatsen|kup|kupuje|zamow|zamawiam|bestall|boka|satin al|siparis ver|' +
      'купить|заказать|оформить заказ|забронировать',
    unspaced:
      '注文する|注文を確定|購入する|今すぐ買う|予約する|购买|購買|下单|下單|提交订单|주문하기|구매하기|예약하기',
  },
  publish: {
    leading: 'post|tweet|deploy|merge|go live',
    anywhere:
      '(?:un)?publish|make public|veroffentlichen|posten|publier|publicar|pubblica|publiceren|publiceer|opublikuj|' +
      'publicera|yayinla|опубликовать',
    unspaced: '公開する|投稿する|发布|發布|發佈|게시하기',
  },
  send: {
    leading: 'send|resend|invite',
    anywhere:
      '(?:ab|ver)?senden|(?:ab|ver)schicken|envoyer|enviar|invia|verzenden|versturen|verstuur|wyslij|skicka|' +
      'gonder|отправить',
    unspaced: '送信|发送|發送|傳送|보내기|전송',
  },
};

/** Names in which an effect's word is a noun, or acts only on what the page shows. */
export const HARMLESS_PHRASES =
  '^(?:order|purchase|post|transfer|refund|book|merge|deploy|charge|bid|tip|invite|pay|trash) ' +
  '(?:by|history|details?|status|summary|number|no|id|date|total|list|tracking|policy|requests?|orders?|titles?|' +
  'type|code|cells|slips?|stubs?|\\d+$)|^trash$|' +
  '^(?:remove|delete|discard) (?:\\S+ )?(?:filters?|sorting|search|formatting|selection)|' +
  'filter (?:loschen|entfernen)|(?:supprimer|retirer|eliminar|borrar|quitar|remover) (?:\\S+ )?filtr(?:e|o)s?|' +
  '^(?:how|why|where|when|what|about|view|show|see|cancel$)';

export const SEARCH_WORDS: Vocabulary = {
  leading: 'find|look ?up|sort|refine|show|view|list|browse|track|refresh|(?:next|previous) page',
  anywhere:
    'search|filters?|suchen?|filtern|anzeigen|rechercher?|chercher|filtrer|buscar|filtrar|pesquisar|cerca|filtra|' +
    'zoek(?:en)?|szukaj|filtruj|sok|ara|filtrele|найти|поиск|искать',
  unspaced: '検索|絞り込|搜索|搜尋|查询|筛选|검색',
};

export const LOGIN_WORDS: Vocabulary = {
  leading: 'authenticate|unlock',
  anywhere:
    'log ?(?:in|on)|sign ?(?:in|on)|anmelden|einloggen|connexion|se connecter|iniciar sesion|acceder|ingresar|' +
    'entrar|accedi|inloggen|aanmelden|zaloguj|logga in|giris|войти',
  unspaced: 'ログイン|サインイン|登录|登入|로그인',
};

/** A form with a password that does something other than log in. */
export const ACCOUNT_WORDS: Vocabulary = {
  leading: 'create|change|update|save|set|reset|join|add',
  anywhere:
    'sign ?up|register|registrieren|andern|speichern|inscrire|modifier|enregistrer|registrar(?:se)?|cambiar|' +
    'guardar|cadastrar|registrati|registreren',
  unspaced: '登録|変更|注册|修改|가입',
};

/** Answers to a question, which mean whatever the question does. */
export const ASSENT_WORDS: Vocabulary = {
  leading:
    'yes|ok|okay|confirm|continue|proceed|sure|do it|i understand|ja|bestatigen|oui|confirmer|si|sim|confirmar|' +
    'aceptar|conferma|bevestigen|tak|evet|да',
  anywhere: "i'm sure|i am sure",
  unspaced: 'はい|确定|确认|確定|확인',
};
