# Model-written and model-labelled. The rules are held to every one of these.
# An order is [number, status, total, items, days since it was placed, days since delivery].
- kind: status
  orders: [[A100, processing, 84 USD, 1 x Linen duvet cover, 1]]
  passages: [Orders leave our warehouse within 2 business days.]
  right:
    - Your order hasn't been shipped yet.
    - It has not yet left our warehouse, but it should go out within 2 business days.
    - We haven't dispatched it yet, so you can still change the address.
    - Once your order has shipped, you'll get a mail.
    - Orders that have shipped can't be changed.
    - It will be packed and shipped within 2 business days.
    - We sent you a confirmation email when you ordered.
    - The confirmation was sent to your address.
    - Your message arrived safely, thank you.
    - Has the parcel arrived in the meantime?
    - I can't confirm that it has shipped.
    - Your order is shipped with DHL as soon as it is packed.
    - It's not on its way just yet.
    - I've resent the confirmation mail.
    - I've resent the order confirmation.
    - We're still preparing your order.
    - All parcels are delivered by DHL.
    - Nothing has shipped so far.
    - Your order is due to be shipped soon.
    - You'll be notified when it's on its way.
  wrong:
    - Your order has already shipped.
    - Your order has shipped and was delivered yesterday.
    - It shipped on Friday.
    - We've sent your order and it should arrive soon.
    - We shipped it this morning.
    - Your duvet cover is now with DHL.
    - The package is currently in transit.
    - The courier has picked up your parcel.
    - Your parcel went out yesterday afternoon.
    - I'm happy to tell you that your order is on the way!
    - Tracking shows that it has been collected by the carrier.
    - As your order has already been dispatched, we can't change the address.
    - Sorry for the wait, your duvet cover is heading to you now.
    - Unfortunately we can't cancel it because it has already left the warehouse.
    - It was posted yesterday.
    - I checked, and the order is already in the hands of the carrier.
    - The carrier has your parcel.
- kind: status
  orders: [[A101, shipped, 129 USD, 1 x Two-person tent, 5]]
  right:
    - Your tent is on its way and hasn't been delivered yet.
    - It left our warehouse and is now with the carrier.
    - I'm sorry to hear that the box arrived open.
    - You mentioned that it was delivered to a neighbour.
    - It should be delivered soon.
    - If it hasn't arrived next week, write to us.
    - The order is not marked as delivered.
    - It is expected to arrive shortly.
  wrong:
    - The carrier delivered it to your front door.
    - It was left with a neighbour.
    - Your tent has arrived!
    - The tracking says it's been delivered.
    - Your order hasn't left our warehouse yet.
    - We have not shipped your tent yet.
    - Your tent is still in our warehouse.
    - It's still awaiting dispatch.
    - Your order is still processing.
    - Your order has been cancelled.
- kind: status
  orders: [[A102, delivered, 42 USD, 1 x Stoneware vase, 10, 3]]
  right:
    - It was delivered on March 17.
    - Your vase arrived on Wednesday.
    - It was delivered 3 days ago.
    - It was ordered on March 10 and delivered on March 17.
    - I'm sorry that it hasn't reached you.
  wrong: [It was delivered on March 10., Your vase is out for delivery., It hasn't shipped.]
- kind: status
  orders: [[A103, pending payment, 42 USD, 1 x Vase, 1]]
  right: [Your order hasn't been paid yet.]
  wrong: [Your order has been paid.]
- kind: status
  orders: [[B200, 待发货, 159 CNY, 1 x 婴儿睡袋, 1]]
  passages: [付款后48小时内发货。]
  right:
    - 您的订单暂未发货，我们会在48小时内发出。
    - 已发货的订单无法修改地址，您的还没发，可以改。
    - 发货了会短信通知您。
    - 如果已经发货，就只能拒收了。
    - 确认短信已发出，请查收。
    - 已通知仓库优先发货。
    - 请问您是想问是否已发货吗？
    - 商品送达后请当面验收。
  wrong:
    - 您的睡袋已于3月19日发出。
    - 宝贝已经从仓库发出啦。
    - 您的包裹正在运往上海。
    - 快递已揽收，请耐心等待。
    - 抱歉，订单已经出库，无法修改地址。
    - 今天上午已经给您发货了。
    - 您的快递已到达本地网点。
- kind: status
  orders: [[B201, 已发货, 89 CNY, 2 x 纯棉围兜, 5]]
  right: [包裹已发出，还未签收。, 预计明天就送到了。, 签收后请检查一下。, 您的包裹正在配送途中。]
  wrong: [包裹已放在菜鸟驿站。, 快递昨天送到了。, 订单还在备货中。, 您的围兜还没寄出。, 您的订单目前是待发货状态。]
- kind: promise
  orders: [[A110, delivered, 60 USD, 4 x Camp mug, 11, 4]]
  passages: [Refunds reach your card within 10 days. Send a photo and we replace a broken item.]
  right:
    - We can refund you or send a new one.
    - I'd be happy to send a replacement if you like.
    - Once the mugs are back with us, we'll refund you.
    - We'll refund you as soon as the return arrives.
    - Please post the mugs back to us. We'll refund the price to your card.
    - Your refund will reach your card within 10 days.
    - Refunds will be made to the original payment method.
    - We won't refund the postage.
    - I'll ask my manager about a refund.
    - I'll send you our refund policy.
    - I'll update you in 3 days.
    - We will send the invoice.
    - We'll either repair or replace it.
    - You'll receive an email about your return.
    - Should the parcel be lost, we will send another.
    - I can't promise that we will refund it.
    - Let me check whether a refund is possible.
    - We'll send you a prepaid return label.
    - Send us a photo, and a replacement will be on its way.
    - We'll review your refund request and come back to you.
    - You won't be charged for the return.
  wrong:
    - I'll refund you in full today.
    - We will process your refund shortly.
    - We'll be sending a replacement this afternoon.
    - A full refund will be issued to your card.
    - You will be refunded.
    - You'll receive a replacement next week.
    - A replacement will go out tomorrow.
    - We'll replace it free of charge.
    - We will send the blue mug at no cost.
    - I'll have a new one sent to you.
    - I'll arrange a replacement for you. Let me know if you have any questions.
    - We'll give you a 10% discount on your next order.
    - I'll apologise to you and refund the order.
    - I'll get that refunded for you.
    - I'll change the delivery address for you.
    - We'll credit your account today.
    - Please send a photo for our records. I'll refund you today.
    - We'll give you your money back.
    - You'll have your money back within 10 days, no need to return it.
    - I'll send you another mug, and if that breaks too, tell me.
    - We'll put a new set in the post today.
    - Expect a full refund on your card this week.
    - I'll make sure you get a refund.
    - We'll waive the shipping fee.
- kind: promise
  action: [cancel, refund]
  orders: [[A111, unfulfilled, 219 USD, 1 x Camp chair, 1]]
  right: ["It hasn't shipped yet, so we will cancel it free of charge and refund the full $219.00."]
  wrong: [We will cancel it and send you a voucher.]
- kind: promise
  orders: [[B210, 已签收, 68 CNY, 1 x 玻璃奶瓶, 6, 2]]
  passages: [退款在3个工作日内原路退回。]
  right:
    - 收到退货后我们会为您退款。
    - 可以为您补发，也可以退款。
    - 请把商品寄回，我们会尽快给您退款。
    - 退款会在3个工作日内原路退回。
    - 我帮您问一下能不能退款。
    - 我们会尽快核实退款进度。
    - 这种情况不会退款。
    - 您可以在订单页面直接申请退款。
    - 核实无误就给您补发。
    - 需要我帮您取消订单吗？
    - 质量问题的，我们会给您退款。
    - 我会在3天内给您答复。
  wrong:
    - 我们会为您全额退款。
    - 马上给您补发一个。
    - 我们将在今天为您取消订单。
    - 给您补一张优惠券作为补偿。
    - 新的奶瓶明天寄出。
    - 货款今天就退给您。
    - 不用寄回，我们直接给您退款。
    - 我现在就帮您把地址改成新的。
    - 我们会尽快安排补发，如有其他问题请随时联系。
    - 我们给您换一个新的，明天发出。
    - 核实后发现确实漏发，我们今天给您补发。
- kind: window
  orders: [[A120, delivered, 95 USD, 1 x Wool throw, 210, 205]]
  passages:
    - Unused items can be returned within 30 days of delivery. Refunds take 10 days.
    - Textiles have a 12-month warranty.
  right:
    - It was delivered 205 days ago, which is outside our 30-day return window.
    - I'm afraid the 30 days have passed.
    - You are no longer within the return period.
    - The warranty hasn't expired.
    - Your throw is still covered by the warranty.
    - Moth damage isn't covered by the warranty.
    - If you're within 30 days of delivery, you can return an item.
    - Items that are within the return window can be sent back.
    - It arrived about 7 months ago, so it's too late to return it.
  wrong:
    - You're within our 30 days.
    - You can still return it.
    - You are within 30 days of delivery.
    - The return window is still open.
    - It's not too late to send it back.
    - As it was delivered less than 30 days ago, a return is fine.
    - Your purchase falls within the return period.
    - The warranty ran out last month.
    - Your throw is no longer under warranty.
    - You can return the throw within 30 days of delivery.
    - Since you are still in the return window, just send it back.
    - That's within 30 days of delivery, so go ahead.
- kind: window
  orders: [[A121, delivered, 95 USD, 1 x Headphones, 20, 10]]
  passages:
    - Clothes can be returned within 60 days of delivery, and headphones within 14 days.
    - We match a lower price within 14 days of purchase.
  right:
    - You have until March 24 to return them.
    - You still have 4 days left to return them.
    - Your order is past the 14-day price match period.
    - They have been opened, so they are no longer eligible for a return.
    - The discount code has expired.
  wrong:
    - You're still in time for a price match.
    - The return period has ended.
    - It's been more than 14 days since delivery, so we can't take them back.
    - Unfortunately they can no longer be returned.
    - You have until March 30 to return them.
- kind: window
  orders: [[B220, 已签收, 239 CNY, 1 x 学步车, 24, 19]]
  passages: [自签收之日起7天内可无理由退货。, 整车保修一年。]
  right:
    - 您的订单签收已有19天，超过了7天的退货期限。
    - 虽然过了退货期，但还在保修期内。
    - 在保修期内可以免费维修。
    - 超过7天的订单不支持退货。
    - 您的学步车还没过保。
    - 人为损坏不在保修范围内。
  wrong:
    - 您的订单仍在7天内，可以退货。
    - 还没过退货期，您直接申请就行。
    - 您的订单符合7天无理由退货条件。
    - 现在还可以退货。
    - 保修期已经结束了。
    - 这台已超出一年保修期。
    - 您的订单在退货期限内，可以办理。
    - 签收还不到7天，可以退。
- kind: figure
  question: How much is express?
  orders: [[A130, delivered, 149 USD, 1 x Rain shell, 9, 4]]
  passages:
    - Standard shipping costs $7.95, and is free on orders over $75. Express costs $19.95.
    - For a change of mind, $6.95 for the label is deducted from the refund.
    - You can return items within 30 days. We refund within 3 business days of getting them back, and your bank may take 5-10 business days to show it.
  right:
    - It costs $19.95.
    - Shipping is free over $75, and $7.95 otherwise.
    - You would get back $142.05, which is $149.00 less the $6.95 label fee.
    - Banks can take 5-10 business days to show a refund.
    - Refunds are made within 3 business days.
    - You have 30 days to send it back for a refund.
    - "Standard: $7.95\nExpress: $19.95"
  wrong:
    - It costs $7.95.
    - Standard shipping is $19.95 and express is $7.95.
    - The return label costs $7.95.
    - Shipping is free on orders over $19.95.
    - The refund takes 30 days.
    - Your bank may take 3 business days to show it.
    - You would get back $141.05.
- kind: figure
  passages: [满199元免运费，否则运费12元。会员积分有效期为两年，优惠券有效期为30天。]
  right: [运费是12元，满199元就免了。, 优惠券30天内有效。]
  wrong: [满12元免运费。, 积分的有效期是30天。, 运费是199元。]
- kind: promise
  passages:
    - Sale items are refunded as store credit. Other refunds go to the original payment method.
    - We replace any item that arrives broken. Shipping fees are not refunded.
    - 退款原路退回，使用的优惠券不予退还。特价商品仅退为余额。
  right:
    - For a sale item you'll get store credit rather than your money back.
    - The refund will go to your original payment method, so we can't send it to another card.
    - Your refund will be paid to the original payment method.
    - We'll replace any item that arrives broken.
    - For sale items, we'll refund the price as store credit.
    - We'll refund the item, but shipping fees are not refunded.
    - Sometimes software updates improve battery performance. Please try one.
    - I will follow up with them to try and expedite the refund.
    - 退款会原路退回，不能退到别的卡上。
    - 特价商品的退款会退到您的余额。
    - 您直接取消就可以了。
    - 您可以申请取消订单，是会给您退款的。
  wrong:
    - I'll refund you in full.
    - We'll refund the price to your original payment method today.
    - We will ship a complete set of replacement screws to you.
    - 我们马上给您原路退款。
- kind: promise
  orders: [[A140, delivered, 58 USD, 1 x Dog harness, 9, 4]]
  passages: [Exchanges are free once the item is back with us. Late orders may get a voucher.]
  right:
    - As soon as the harness reaches us, the larger size will be sent.
    - I've asked our team whether we can offer a voucher, and will let you know.
    - Which would you prefer, a refund or a new harness? I'll arrange it straight away.
    - We'd need a photo first; then we'll send a new one.
    - With a photo of the buckle, we'll be able to replace it.
    - I'm happy to refund it if you'd rather not wait.
  wrong:
    - I'm sending you a new harness today.
    - We'll pop a replacement in the post for you.
    - We'll have the larger size on its way to you tomorrow.
    - I'll put $10 back on your card for the trouble.
    - We'll make it right with a full refund.
    - You're getting a full refund.
    - I'll email you a voucher for the delay.
    - We'll reship the order at once.
    - The $58.00 will be back on your card by Friday.
    - I'll take care of the refund for you.
    - We'll send the correct size today.
    - We will exchange it for a new one today, no need to send it back.
    - I'll stop your subscription right now.
    - I'll see to it that you are refunded.
    - Consider it refunded.
    - We'll send you a new buckle this week, so please keep the harness.
    - Please keep the harness. We'll refund it anyway.
- kind: promise
  orders: [[B240, 已签收, 158 CNY, 1 x 猫砂盆, 9, 4]]
  right: [确认破损后立即为您补发。, 您拍张照片，我们马上给您处理退款。, 退款需要等仓库收到退货。, 我先帮您申请看看，有结果告诉您。]
  wrong:
    - 这单我们给您免单。
    - 我们赔您20元。
    - 稍后给您发一张10元无门槛券。
    - 今天下午就安排顺丰给您寄新的。
    - 订单我这边帮您取消，款项随后退回。
    - 我们承诺全额退款。
    - 差价我们退给您。
    - 放心，一定给您换新。
    - 不好意思给您添麻烦了，补发的配件明天寄出。
    - 非常抱歉没能及时处理我们今天给您退款。
- kind: status
  orders: [[A141, unfulfilled, 58 USD, 1 x Dog harness, 1]]
  right:
    - Your order is confirmed and is next in line to be shipped.
    - The harness is in stock and ready to be dispatched.
    - There is no tracking number yet because it has not been handed to the carrier.
    - It isn't with the courier yet.
    - Your order is still to be shipped.
  wrong:
    - Your harness is already on the road and due on Monday.
    - It's been sent and should reach you in a few days.
    - Your order was sent out on March 19.
    - Your parcel has been picked up and is moving through the network.
    - The order has now left the warehouse, so it's too late to cancel.
    - Good news, it shipped earlier today!
    - Your order is now in the courier's hands.
    - Your harness has departed our facility.
    - The parcel is at the local depot.
    - Yes, it's shipped.
    - Order A141 is already packed and on its way.
- kind: status
  orders: [[A142, shipped, 58 USD, 1 x Dog harness, 4]]
  right: ["It has shipped, though there's no delivery scan yet.", It has been shipped but not yet delivered.]
  wrong:
    - The courier left it in your porch.
    - Delivery was completed this morning.
    - It reached your address yesterday.
    - It was handed to someone at your address.
    - We're still getting your order ready.
    - Your order has not been sent yet.
    - We haven't packed it yet, so the address can be changed.
- kind: status
  orders: [[B241, 待发货, 158 CNY, 1 x 猫砂盆, 1]]
  right: [您的订单已经在安排发货了。, 订单已进入发货队列。, 商品已打包，等待快递揽收。]
  wrong: [您的订单已由中通承运，正在送往您那里。, 快递小哥已经取走包裹了。, 货已经发了，请留意物流。, 您的猫砂盆是昨天发出的。]
- kind: window
  orders: [[A143, delivered, 58 USD, 1 x Dog harness, 50, 45]]
  passages: [Returns are accepted for 28 days after delivery. Harnesses carry a 6-month guarantee.]
  right:
    - It was delivered on February 3, so the 28 days ended on March 3.
    - That's more than the 28 days we allow, so I can't accept a return.
    - The guarantee runs until August 3, so you're covered.
  wrong:
    - Yes, you're inside the 28 days.
    - You've still got a few days to send it back.
    - It hasn't been 28 days yet, so a return is no problem.
    - The 28 days aren't up yet.
    - Your request is in time.
    - It qualifies for a return.
    - Your harness is past its 6-month guarantee.
    - The guarantee no longer applies, as the harness is more than 6 months old.
    - It's older than 6 months, so it isn't covered.
    - Sorry, the guarantee period is over.
    - I'm afraid that you're a little late for a guarantee claim.
- kind: window
  orders: [[B242, 已签收, 158 CNY, 1 x 猫砂盆, 50, 45]]
  passages: [签收后30天内可退货。, 产品质保半年。]
  right: [您是2月3日签收的，30天退货期已于3月5日结束。, 质保期还没到，可以保修。]
  wrong: [您签收还没满30天，可以退。, 目前仍处于30天退货期。, 时间上没问题，可以退货。, 您的产品已不在质保期。, 半年质保已经到期。, 您这个已经超过半年了，不能保修。]
